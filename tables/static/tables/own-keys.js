// Says which keys belong to the control that has the focus, so that a page's shortcuts leave them alone.

const ARROWS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];
const OWN_KEYS = {
  "a[href]": ["Enter"],
  "button, summary": [" ", "Enter"],
  "[type=checkbox], .standings": [" "],
  "[type=radio]": [" ", ...ARROWS],
  "[type=range]": [...ARROWS, "Home", "End", "PageUp", "PageDown"],
};

/**
 * Whether a keydown is free to be a shortcut: the browser, an open dialog and the focused control come first.
 * A control that was only `clicked` keeps no keys.
 */
export function isShortcut({ key, target, ctrlKey, metaKey, altKey }, clicked = false) {
  if (ctrlKey || metaKey || altKey || document.querySelector("dialog[open]")) return false;
  // The focus can linger on a control that was just disabled, or in a dialog that was just closed.
  if (clicked || target.matches(":disabled, dialog *")) return true;
  const [, own] = Object.entries(OWN_KEYS).find(([selector]) => target.matches(selector)) ?? [];
  return own ? !own.includes(key) : !target.matches("input, select, textarea");
}
