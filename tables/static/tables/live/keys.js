// The keyboard. A key presses the button that names it, so it can do nothing that a click cannot.

import { byId } from "../page.js";
import { recall, remember } from "../storage.js";

export function listenToKeys({ controls, pacer }) {
  const [help, wanted] = [byId("keys"), byId("use-keys")];
  wanted.checked = recall("keys") ?? true;
  wanted.addEventListener("change", () => remember("keys", wanted.checked));
  byId("show-keys").addEventListener("click", () => help.showModal());

  // A click must not focus its button, or Space and Enter would press it instead of dealing.
  byId("content").addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());

  function actionFor({ key, code, target }) {
    const pressable = target.matches(":is(button:enabled, a, summary):not(dialog *)");
    if (pressable && (key === " " || key === "Enter")) return null;
    if (key === " ") return () => controls.rebetAndDeal();
    if (key === "ArrowLeft" || key === "ArrowRight") return () => controls.rack.step(key === "ArrowLeft" ? -1 : 1);
    const named = document.querySelector(`[data-key="${CSS.escape(key)}" i]`);
    // Digits are also matched by the key's position, since a French keyboard needs Shift to type them.
    const button = named ?? controls.circles[(Number(key) || code.match(/^Digit(\d)$/)?.[1]) - 1];
    return button && !button.closest("[hidden]") ? () => button.click() : null;
  }

  document.addEventListener("keydown", (event) => {
    if (help.open || !wanted.checked || event.ctrlKey || event.metaKey || event.altKey) return;
    // A held key must not answer one decision after another.
    if (event.repeat && event.target.closest(".control") && event.key === "Enter") event.preventDefault();
    if (event.target.type === "radio" && event.key.startsWith("Arrow")) return;
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    if (event.repeat) return;
    action();
    pacer.hurry(); // Buttons are disabled while cards are landing, so a key then only skips the animation.
  });
}
