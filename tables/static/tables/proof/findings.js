// A finding is one line of Verify's answer: a result, the key of its phrase, and the phrase's values.

const finding = (result) => (says, values) => ({ result, says, ...values });
export const passed = finding("passed");
export const failed = finding("failed");
export const unknown = finding("unknown");
export const judged = (holds, subject) => (holds ? passed(`${subject}:passed`) : failed(`${subject}:failed`));

const isContainer = (value) => typeof value === "object" && value !== null;

/**
 * The first place where two JSON values differ, as `{ field, expected, found }`, or undefined.
 * With `allowMore`, an object in `found` may have keys that `expected` lacks.
 */
export function difference(expected, found, { allowMore = false, field = "" } = {}) {
  const isList = Array.isArray(expected);
  if (!isContainer(expected) || !isContainer(found) || isList !== Array.isArray(found)) {
    return expected === found ? undefined : { field, expected, found };
  }
  for (const key of new Set([...Object.keys(expected), ...(allowMore && !isList ? [] : Object.keys(found))])) {
    const inner = isList ? `${field}[${key}]` : field ? `${field}.${key}` : key;
    const first = difference(expected[key], found[key], { allowMore, field: inner });
    if (first) return first;
  }
}

export const same = (a, b) => !difference(a, b);
