// The Hi-Lo count at a private table: shown, or hidden with a quiz now and then. It is off until it is asked for.
// It is read off the frame on the felt, so it needs no request, and no memory that a reload could lose.

import { byId, data, element } from "../page.js";
import { acceptAsWritten } from "../typed-count.js";
import { countText, fill } from "../words.js";
import { announce } from "./announcer.js";
import { ModeButton } from "./mode-button.js";

const ROUNDS_PER_QUIZ = 4;
const DECK = 52;
const words = data.count?.words;
const tags = new Map(data.count?.tags);
const { lang } = document.documentElement;

/** A test holds this to the server's `count_at` and `true_count`. */
export function countIn({ shoe, rules, cards_drawn: drawn, dealer, spots }) {
  const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
  const opening = drawn > sum(shoe) ? shoe.map(() => rules.decks) : shoe;
  const faceUp = [...dealer, ...spots.flatMap((spot) => spot.hands.flatMap((hand) => hand.cards))];
  const unseenTags = sum([...tags.values()].map((tag, place) => tag * opening[place]));
  const running = sum(faceUp.map((card) => tags.get(card))) - unseenTags;
  const left = sum(opening) - faceUp.length;
  return { running, left, perDeck: Math.floor((running * DECK) / Math.max(left, 1)) };
}

/** Lines break between clauses, so that a figure stays beside its name. */
function clauses(text) {
  return (text.match(/.+?(,(?= )|$)/g) ?? []).flatMap((each) => [" ", element("span", "", each.trim())]).slice(1);
}

export class Count {
  #button = new ModeButton("count", "count", ["shown", "quiz"], () => this.#switched());
  #frame;
  #inFlight;
  #announced = "";
  #answered = null;
  #remark = null; // A sentence that stays until the next card, or the next round.

  constructor(view) {
    this.#frame = this.#inFlight = view;
    byId("quiz-open").addEventListener("click", () => {
      byId("quiz-form").reset();
      byId("quiz").showModal();
    });
    acceptAsWritten(byId("quiz-answer"));
    byId("quiz-form").addEventListener("submit", () => this.#mark(byId("quiz-answer").valueAsNumber));
    byId("quiz-close").addEventListener("click", () => byId("quiz").close());
  }

  /** This frame's card is still on its way, so only those before it are counted. */
  dealing(frame) {
    this.#show(this.#inFlight, false);
    this.#inFlight = frame;
  }

  landed(view) {
    this.#inFlight = view;
    this.#show(view, true);
  }

  #switched() {
    this.#remark = this.#button.mode === "quiz" ? words.hidden : null;
    this.#show(this.#frame, this.#frame === this.#inFlight);
  }

  #mark(answer) {
    const { running } = countIn(this.#frame);
    this.#answered = this.#frame.round;
    const counts = { running: countText(running), answer: countText(answer) };
    this.#remark = fill(answer === running ? words.right : words.wrong, counts);
    this.#show(this.#frame, true);
  }

  #show(frame, atRest) {
    if (frame.round !== this.#frame.round || frame.cards_drawn !== this.#frame.cards_drawn) this.#remark = null;
    this.#frame = frame;
    const asking = atRest && this.#quizIsDue();
    byId("quiz-notice").hidden = !asking;
    if (!asking) byId("quiz").close();
    const text = asking ? "" : this.#text();
    byId("count-says").replaceChildren(...clauses(text));
    byId("count-says").hidden = !text;
    // A screen reader hears the count once the cards are down, and not after each of them.
    const news = asking ? words.asking : text;
    if (atRest && news !== this.#announced) announce((this.#announced = news));
  }

  #quizIsDue() {
    const { round, phase, rules } = this.#frame;
    if (this.#button.mode !== "quiz" || phase !== "betting" || round === this.#answered) return false;
    return round % ROUNDS_PER_QUIZ === 0 && countIn(this.#frame).left < DECK * rules.decks;
  }

  #text() {
    if (!this.#button.mode) return "";
    if (this.#frame.rules.penetration === 0) return words.uncountable;
    if (this.#button.mode === "quiz") return this.#remark ?? "";
    const { running, left, perDeck } = countIn(this.#frame);
    const decks = (left / DECK).toLocaleString(lang, { maximumFractionDigits: 1 });
    return fill(words.shown, { running: countText(running), true: countText(perDeck), decks });
  }
}
