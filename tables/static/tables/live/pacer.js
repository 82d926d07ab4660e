// Plays the server's events at a human pace, and faster whenever that would cost a player time.

import { motionWanted } from "../drawing/motion.js";
import { advance } from "./frames.js";

// The pause after each type of event, in milliseconds. Other types have none.
const PAUSES = {
  bets_closed: 120,
  card_dealt: 320,
  hole_dealt: 320,
  dealer_drew: 420,
  hole_turned: 520,
  hand_split: 300,
  hand_doubled: 200,
  round_settled: 450,
};
// The longest that one message's events may take to show, with and without a running countdown.
const WITH_A_CLOCK_MS = 1600;
const WITHOUT_A_CLOCK_MS = 3200;
// Fast play shortens every pause, and both limits, to this share.
const FAST = 0.3;

export class Pacer {
  fast = false;
  #waiting = [];
  #timer = null;
  #latest;

  /** `play({ frame, event, pause })` gets each event in turn, then the view with no event. */
  constructor(view, play) {
    this.#latest = view;
    this.play = play;
    document.addEventListener("visibilitychange", () => this.hurry());
  }

  get busy() {
    return this.#timer !== null;
  }

  add(events, view) {
    const share = this.fast ? FAST : 1;
    const due = performance.now() + share * (view.seconds_left === null ? WITHOUT_A_CLOCK_MS : WITH_A_CLOCK_MS);
    let frame = this.#latest;
    // A player may bet and leave within one message, so the view before it is asked for names too.
    const holders = [view, frame].flatMap(({ spots, reserved }) => [...spots, ...reserved]);
    for (const event of events[0]?.version === frame.version + 1 ? events : []) {
      const { name } = holders.find(({ player }) => player === event.player) ?? {};
      frame = advance(frame, { name, ...event });
      this.#waiting.push({ frame, event, due, pause: share * (PAUSES[event.type] ?? 0) });
    }
    this.#waiting.push({ frame: view, due, pause: 0 });
    this.#latest = view;
    if (!this.busy) this.#run();
  }

  /** Shows at once whatever is still to come. */
  hurry() {
    clearTimeout(this.#timer);
    for (const step of this.#waiting) step.pause = 0;
    this.#run();
  }

  #run() {
    this.#timer = null;
    while (this.#waiting.length && !this.busy) {
      const speed = motionWanted() ? this.#scale() : 0;
      const step = this.#waiting.shift();
      const pause = step.pause * speed;
      if (pause) this.#timer = setTimeout(() => this.#run(), pause);
      this.play({ ...step, pause });
    }
  }

  /** The factor, at most 1, by which pauses must shrink for every waiting step to be shown when due. */
  #scale() {
    const now = performance.now();
    let [needed, scale] = [0, 1];
    for (const { pause, due } of this.#waiting) {
      needed += pause;
      if (needed) scale = Math.min(scale, Math.max(due - now, 0) / needed);
    }
    return scale;
  }
}
