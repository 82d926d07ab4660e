// The hint: the chart's move for the player's open decision, and why. It is off until it is asked for.

import { byId, element, getJson } from "../page.js";
import { recall, remember } from "../storage.js";
import { phrases } from "../words.js";

const ASK_AGAIN_MS = 2000;

export class Hint {
  #button = byId("hint");
  #notice = element("p", "notice");
  #wanted = recall("hints") === true;
  #view = null;
  #decision = null;
  #timer;

  constructor() {
    const region = element("div", "", this.#notice);
    region.role = "status";
    Object.assign(this.#notice, { id: "hint-says", hidden: true });
    document.querySelector(".notices").append(region);
    this.#button.ariaPressed = String(this.#wanted);
    this.#button.addEventListener("click", () => this.#toggle());
  }

  /** `view` is the table that the player is asked to act on, or null while its cards are landing. */
  show(view) {
    this.#view = view;
    // Other players' moves change the view but not the player's decision, whose hint then stays.
    const decision = this.#wanted ? decisionIn(view) : null;
    if (decision && decision === this.#decision) return;
    this.#decision = decision;
    clearTimeout(this.#timer);
    this.#say();
    if (decision) this.#ask(view, decision);
  }

  #toggle() {
    this.#wanted = !this.#wanted;
    remember("hints", this.#wanted);
    this.#button.ariaPressed = String(this.#wanted);
    this.show(this.#view);
    if (this.#wanted && !this.#decision) this.#say(null, this.#button.dataset.waiting);
  }

  async #ask(view, decision) {
    const hint = await getJson(`/api/v1/tables/${view.table}/hint`).catch(() => null);
    if (decision !== this.#decision) return;
    if (!hint) {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#ask(view, decision), ASK_AGAIN_MS);
      // Saying it again would have a screen reader repeat it.
      return this.#notice.hidden && this.#say(null, phrases.coach.away);
    }
    // A hint for a later version may be for another hand, so it is asked for again when that view arrives.
    if (hint.version > this.#view.version) this.#decision = null;
    else this.#say(hint.move, element("b", "", `${phrases.plays[hint.move]}.`), " ", hint.why);
  }

  #say(move, ...sentence) {
    this.#notice.hidden = !sentence.length;
    this.#notice.replaceChildren(...sentence);
    for (const button of document.querySelectorAll("[data-play]")) {
      button.classList.toggle("hinted", button.dataset.play === move);
    }
  }
}

/** Text that differs from one of the player's decisions to the next, or null if none is open. */
function decisionIn(view) {
  if (!view?.you.legal.some((play) => play === "stand" || play === "pass")) return null;
  const own = view.spots.filter((spot) => spot.player === view.you.player);
  return JSON.stringify([view.round, view.turn, view.you.legal, own]);
}
