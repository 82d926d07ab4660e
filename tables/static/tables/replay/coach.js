// Shows what each of the viewer's decisions was worth, from the server's review of the round.

import { byId, data, element, getJson, spoken } from "../page.js";
import { chips, fill, phrases, signed } from "../words.js";

const words = phrases.coach;
const percent = new Intl.NumberFormat(document.documentElement.lang, {
  style: "percent",
  minimumFractionDigits: 1,
  signDisplay: "exceptZero",
});
const ranks = (cards) => cards.map(([rank]) => rank.replace("T", "10")).join(" ");
const isBest = (choice) => choice.move === choice.best;

export class Coach {
  #choices = [];

  /** Marks the decisions among the events' `links` when the review comes, then calls `loaded`. */
  async load(links, loaded) {
    try {
      this.#choices = await getJson(`/rounds/${data.id}/coach`);
    } catch {
      byId("coach-says").textContent = words.away;
      return;
    }
    for (const choice of this.#choices) links[choice.step].append(mark(choice));
    const [best, all] = [this.#choices.filter(isBest).length, this.#choices.length];
    const cost = chips(this.#choices.reduce((total, choice) => total + choice.cost, 0));
    const summary = fill(best === all ? words.flawless : words.summary, { best, all, cost });
    if (all) byId("coach-summary").textContent = summary;
    else byId("coach-says").textContent = words.nothing;
    loaded();
  }

  /** Shows the decision that this step leads to, or else the latest one made. */
  show(step) {
    const choices = this.#choices;
    const made = choices.find((each) => each.step === step);
    const choice = made ?? choices.findLast((each) => each.step <= step + 1) ?? choices[0];
    if (!choice) return;
    const names = { move: phrases.plays[choice.move], best: phrases.plays[choice.best], cost: chips(choice.cost) };
    const verdict = isBest(choice) ? words.right : choice.cost ? words.wrong : words.slight;
    const hand = fill(words.hand, { cards: ranks(choice.cards), up: ranks([choice.up]) });
    const judgement = fill(verdict, names);
    const marked = choice.automatic ? fill(phrases.automatic, { sentence: judgement }) : judgement;
    byId("coach-says").replaceChildren(element("b", "", hand), " ", marked);
    byId("coach-moves").replaceChildren(...choice.moves.map((move) => moveElement(move, choice)));
  }
}

function mark(choice) {
  if (isBest(choice)) return element("b", "mark best", spoken(words.best));
  return element("b", "mark mistake", spoken(words.mistake), choice.cost && signed(-choice.cost));
}

function moveElement({ play, share, cents }, choice) {
  const tags = [play === choice.best && words.best, play === choice.move && words.played].filter(Boolean);
  const node = element(
    "li",
    "",
    element("span", "move", phrases.plays[play]),
    element("b", "", signed(cents)),
    element("small", "", percent.format(share).replace("-", "−")),
    tags.length && element("em", "", tags.join(" · ")),
  );
  node.classList.toggle("best", play === choice.best);
  node.classList.toggle("mistake", play === choice.move && !isBest(choice));
  return node;
}
