// Reloads a page that was open across an upgrade. This script's address holds the digest of its release, so a site that
// no longer has the address runs another.

const RETRY_MS = 500;
// Machines behind one balancer may disagree, so a page that has just been reloaded waits before it looks.
const AFTER_RELOAD_MS = 60_000;
const notBefore = performance.getEntriesByType("navigation")[0]?.type === "reload" ? AFTER_RELOAD_MS : 0;
const conditions = [];
let timer;

export const inMidHand = ({ phase }) => phase === "insurance" || phase === "playing";

/** The page is not reloaded while `isBusy()` is true. */
export function delayReloadWhile(isBusy) {
  conditions.push(isBusy);
}

/** Call this when a socket is back, since every upgrade closes them. */
export function lookForUpgrade() {
  clearTimeout(timer);
  timer = setTimeout(look, Math.max(RETRY_MS, notBefore - performance.now()));
}

async function look() {
  const mustWait = () => conditions.some((isBusy) => isBusy());
  if (mustWait()) return lookForUpgrade();
  // Asking at the last moment also shows that the site is up. The query gets past a proxy's cache.
  const reply = await fetch(`${import.meta.url}?${Date.now()}`, { method: "HEAD", cache: "no-store" }).catch(() => null);
  if (reply?.status !== 404) return;
  if (mustWait()) lookForUpgrade();
  else location.reload();
}
