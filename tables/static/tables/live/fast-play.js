// The switch that deals the cards faster. This browser remembers it.

import { byId } from "../page.js";
import { recall, remember } from "../storage.js";

export function offerFastPlay(pacer) {
  const button = byId("fast");
  const turn = (on) => (button.ariaPressed = String((pacer.fast = on)));
  turn(recall("fast") ?? false);
  button.addEventListener("click", () => {
    turn(!pacer.fast);
    remember("fast", pacer.fast);
  });
}
