// A tool that steps through its modes, and then off. This browser remembers the mode.

import { byId } from "../page.js";
import { recall, remember } from "../storage.js";

export class ModeButton {
  mode = false;

  /** The button names its second mode in `data-second`. A page that lacks the button leaves the mode off. */
  constructor(id, storageKey, modes, changed) {
    const button = byId(id);
    if (!button) return;
    const firstName = button.title;
    const turn = (mode) => {
      this.mode = modes.includes(mode) && mode;
      button.ariaPressed = String(Boolean(this.mode));
      button.title = button.ariaLabel = mode === modes[1] ? button.dataset.second : firstName;
      button.classList.toggle("second", mode === modes[1]);
    };
    turn(recall(storageKey));
    button.addEventListener("click", () => {
      turn(modes[modes.indexOf(this.mode) + 1]);
      remember(storageKey, this.mode);
      changed();
    });
  }
}
