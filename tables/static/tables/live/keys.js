// The keyboard. A key presses the button that names it, so it can do nothing that a click cannot.

import { isShortcut } from "../own-keys.js";
import { byId } from "../page.js";
import { recall, remember } from "../storage.js";

export function listenToKeys({ controls, pacer }) {
  const [help, wanted] = [byId("keys"), byId("use-keys")];
  wanted.checked = recall("keys") ?? true;
  wanted.addEventListener("change", () => remember("keys", wanted.checked));
  byId("show-keys").addEventListener("click", () => help.showModal());

  // A clicked button or chip does not take the focus, so that Space and Enter still deal and do not press it again.
  byId("content").addEventListener("mousedown", (event) => {
    if (!event.target.closest("button, .rack")) return;
    event.preventDefault();
    document.activeElement.blur();
  });

  function actionFor({ key, code, target }) {
    // Space stakes chips, which a player who has moved the focus to a link does not expect.
    if (key === " ") return target.matches("a") ? null : () => controls.dealOrRepeat();
    if (key === "ArrowLeft" || key === "ArrowRight") return () => controls.rack.step(key === "ArrowLeft" ? -1 : 1);
    const named = document.querySelector(`[data-key="${CSS.escape(key)}" i]`);
    // Digits are also matched by the key's position, since a French keyboard needs Shift to type them.
    const button = named ?? controls.circles[(Number(key) || code.match(/^Digit(\d)$/)?.[1]) - 1];
    return button && !button.closest("[hidden]") ? () => button.click() : null;
  }

  document.addEventListener("keydown", (event) => {
    // A held key must not press the focused button again and again, even with the shortcuts turned off.
    if (event.repeat && [" ", "Enter"].includes(event.key) && event.target.matches("button")) event.preventDefault();
    const action = wanted.checked && isShortcut(event) && actionFor(event);
    if (!action) return;
    event.preventDefault();
    if (event.repeat) return;
    action();
    pacer.hurry(); // Buttons are disabled while cards are landing, so a key then only skips the animation.
  });
}
