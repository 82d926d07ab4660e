// Keeps the replay's current step, and advances it on a timer while the replay runs.

// The events of one command have the same time, but are shown one by one even at real speed.
const SHORTEST_REAL_GAP_MS = 250;

export class Playback {
  #timer = null;

  /** `speed()` gives milliseconds a step, or "real". `changed(stepped)` is told of every move. */
  constructor(steps, index, speed, changed) {
    Object.assign(this, { steps, index, speed, changed, last: steps.length - 1 });
  }

  get running() {
    return this.#timer !== null;
  }

  go(index) {
    this.#stop();
    this.#move(Math.min(Math.max(index, 0), this.last));
  }

  toggle() {
    if (this.running) return this.go(this.index);
    if (this.index === this.last) this.index = 0;
    this.resume();
  }

  resume() {
    this.#schedule();
    this.changed(false);
  }

  #stop() {
    clearTimeout(this.#timer);
    this.#timer = null;
  }

  #move(index, goOn = false) {
    const stepped = Math.abs(index - this.index) === 1;
    this.index = index;
    if (goOn) this.#schedule();
    this.changed(stepped);
  }

  #schedule() {
    this.#stop();
    if (this.index < this.last) this.#timer = setTimeout(() => this.#move(this.index + 1, true), this.#gap());
  }

  #gap() {
    if (this.speed() !== "real") return Number(this.speed());
    // The wait for the first bet may have lasted days, and is no part of the play.
    if (this.index === 0) return SHORTEST_REAL_GAP_MS;
    const [now, next] = this.steps.slice(this.index).map((step) => Date.parse(step.at));
    return Math.max(next - now, SHORTEST_REAL_GAP_MS);
  }
}
