// Disables the buttons for a moment when a new decision comes up. The second half of a double tap, or of a key pressed
// twice, therefore cannot answer a decision that the player has not seen.

import { askedSpot } from "./status.js";

const DOUBLE_TAP_MS = 500;
const GLANCE_MS = 250;

/** Identifies what the player is being asked. Other players' bets and answers do not change it. */
function decisionIn(view) {
  const { round, phase, turn, cards_drawn: cards } = view;
  return JSON.stringify([round, phase, turn, cards, askedSpot(view), view.you.legal.length > 0]);
}

export class Guard {
  #decision;
  #pressedAt = -Infinity;
  #timer = null;

  /** `lifted` is called when the buttons may be enabled again. */
  constructor(view, lifted) {
    this.#decision = decisionIn(view);
    this.lifted = lifted;
    for (const type of ["click", "keydown"]) {
      document.addEventListener(type, () => (this.#pressedAt = performance.now()), { capture: true });
    }
  }

  get holding() {
    return this.#timer !== null;
  }

  /** Call this with each view, once it is drawn. */
  shown(view) {
    const before = this.#decision;
    this.#decision = decisionIn(view);
    if (this.#decision === before || !view.you.legal.length) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = null;
      this.lifted();
    }, Math.max(GLANCE_MS, this.#pressedAt + DOUBLE_TAP_MS - performance.now()));
  }
}
