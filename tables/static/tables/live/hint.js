// The hint: the chart's move for the player's open decision, and why. It is off until it is asked for.
// Its second mode fetches the same hint, but keeps it back unless the player then makes another move.

import { byId, element, getJson } from "../page.js";
import { chips, fill, phrases, ranks } from "../words.js";
import { ModeButton } from "./mode-button.js";

const ASK_AGAIN_MS = 2000;
const [BEFORE, AFTERWARDS] = [true, "afterwards"]; // As browsers have stored them.
const MOVES = {
  hand_hit: "hit", hand_stood: "stand", hand_doubled: "double", hand_split: "split",
  hand_surrendered: "surrender", insurance_taken: "insure", insurance_passed: "pass",
};

export class Hint {
  #button = new ModeButton("hint", "hints", [BEFORE, AFTERWARDS], () => this.#switched());
  #notice = element("p", "notice");
  #view = null;
  #decision = null;
  #keptBack = null; // The promise of the open decision's hint.
  #judging = null; // The same, for the move that the notice is about.
  #timer;

  constructor() {
    const region = element("div", "", this.#notice);
    region.role = "status";
    Object.assign(this.#notice, { id: "hint-says", hidden: true });
    document.querySelector(".notices").append(region);
  }

  /** `view` is the table that the player is asked to act on, or null while its cards are landing. */
  show(view) {
    this.#view = view;
    // Other players' moves change the view but not the player's decision, whose hint then stays.
    const decision = this.#button.mode ? decisionIn(view) : null;
    if (decision && decision === this.#decision) return;
    this.#decision = decision;
    clearTimeout(this.#timer);
    if (this.#button.mode === AFTERWARDS) {
      this.#keptBack = decision && fetchHint(view);
      return;
    }
    this.#say();
    if (decision) this.#ask(view, decision);
  }

  /** Marks the player's move if it was a mistake. The mark stays until their next move, or the next deal. */
  async hear(event, player) {
    const move = event.player === player && !event.automatic && MOVES[event.type];
    if (this.#button.mode !== AFTERWARDS || !(move || event.type === "bets_closed")) return;
    const asked = (this.#judging = move && this.#keptBack);
    this.#keptBack = null;
    this.#say();
    const view = this.#view;
    const hint = await asked;
    if (!asked || asked !== this.#judging) return;
    // A hint that was worked out after the move is for another hand. Silence would pass for approval.
    if (!hint || hint.version >= event.version) return this.#say(null, phrases.coach.away);
    const mistake = hint.mistakes.find((each) => each.move === move);
    if (!mistake) return;
    const names = { move: phrases.plays[move], chart: phrases.plays[hint.move], cost: chips(mistake.cost) };
    const verdict = fill(mistake.cost ? phrases.coach.wrong : phrases.coach.slight, names);
    // The hand is named, or the verdict could be taken for a hint on the next decision.
    const { cards } = view.spots.find(({ spot }) => spot === event.spot).hands[event.hand ?? 0];
    const hand = fill(phrases.coach.hand, { cards: ranks(cards), up: ranks(view.dealer) });
    this.#say(null, hand, " ", element("b", "mistaken", verdict), " ", hint.why);
  }

  #switched() {
    this.#decision = this.#keptBack = this.#judging = null;
    this.show(this.#view);
    const { waiting, afterwards } = byId("hint").dataset;
    if (this.#button.mode === AFTERWARDS) this.#say(null, afterwards);
    else if (this.#button.mode && !this.#decision) this.#say(null, waiting);
  }

  async #ask(view, decision) {
    const hint = await fetchHint(view);
    if (decision !== this.#decision || this.#button.mode !== BEFORE) return;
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

const fetchHint = (view) => getJson(`/api/v1/tables/${view.table}/hint`).catch(() => null);

/** Text that differs from one of the player's decisions to the next, or null if none is open. */
function decisionIn(view) {
  if (!view?.you.legal.some((play) => play === "stand" || play === "pass")) return null;
  const own = view.spots.filter((spot) => spot.player === view.you.player);
  return JSON.stringify([view.round, view.turn, view.you.legal, own]);
}
