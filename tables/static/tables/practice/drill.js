// The order of practice: hands come in sets, and one that is missed comes back until it is right.

import { recall, remember } from "../storage.js";

export class Drill {
  #key;
  #setSize;
  #handsBeforeRetry;
  #mended;
  #waiting;
  #queue = [];
  #missed = new Set();
  size = 0;

  /** `hands` has the player's own mistakes first. Those already put right in this browser are skipped. */
  constructor(game, hands, { setSize = 10, handsBeforeRetry = 3 } = {}) {
    this.#setSize = setSize;
    this.#handsBeforeRetry = handsBeforeRetry;
    this.#key = `mended:${game}`;
    const mended = recall(this.#key) ?? [];
    this.#mended = hands.map((hand) => hand.mistake).filter((mistake) => mended.includes(mistake));
    const fresh = hands.filter((hand) => !this.#mended.includes(hand.mistake));
    const isFirstOfSquare = (hand) => hand === fresh.find((other) => other.square === hand.square);
    this.#waiting = fresh.filter((hand) => !hand.square || isFirstOfSquare(hand));
  }

  startSet() {
    this.#queue = this.#waiting.splice(0, this.#setSize);
    this.size = this.#queue.length;
    this.#missed.clear();
    return this.size > 0;
  }

  get hand() {
    return this.#queue[0];
  }

  get isRetry() {
    return this.#missed.has(this.hand);
  }

  get done() {
    return this.size - this.#queue.length;
  }

  get rightFirstTime() {
    return this.size - this.#missed.size;
  }

  /** Moves on to the next hand, and returns whether the move was right. */
  answer(move) {
    const hand = this.#queue.shift();
    if (move !== hand.move) {
      this.#missed.add(hand);
      this.#queue.splice(this.#handsBeforeRetry, 0, hand);
    } else if (hand.mistake) {
      this.#mended.push(hand.mistake);
      remember(this.#key, this.#mended);
    }
    return move === hand.move;
  }
}
