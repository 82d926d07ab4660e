// Keeps values in localStorage. If that is blocked or full, they are kept in memory so that play goes on.

const PREFIX = "vingt-et-un:";
const unsaved = new Map();

export function recall(key) {
  try {
    return unsaved.get(key) ?? JSON.parse(localStorage.getItem(PREFIX + key));
  } catch {
    return null;
  }
}

/** The values whose keys start with `kind`. */
export function recallAll(kind) {
  const keys = new Set(unsaved.keys());
  try {
    for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) keys.add(key.slice(PREFIX.length));
  } catch {
    // Storage is blocked, so memory holds all that there is.
  }
  return [...keys].filter((key) => key.startsWith(kind)).map(recall).filter(Boolean);
}

export function remember(key, value) {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    unsaved.set(key, value);
  }
}

/** Of the values whose keys start with `kind`, keeps the `most` with the latest `at`. */
export function prune(kind, most) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX + kind));
    if (keys.length <= most) return;
    const dated = keys.map((key) => [JSON.parse(localStorage[key]).at, key]);
    for (const [, key] of dated.sort(([a], [b]) => b - a).slice(most)) localStorage.removeItem(key);
  } catch {
    unsaved.clear();
  }
}
