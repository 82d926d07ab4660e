// Shows how the game's chart grades each of the viewer's decisions, and what a card counter would add.

import { byId, data, element, getJson, spoken } from "../page.js";
import { chips, countText, fill, phrases, ranks, signed, signedPercent } from "../words.js";

const words = phrases.coach;

export class Coach {
  #decisions = [];
  #remarks = [];

  /** Marks the decisions among the events' `links`. Calls `loaded` each time there is more to show. */
  async load(links, loaded, retryMs = 2000) {
    try {
      this.#decisions = (await getJson(`/api/v1/rounds/${data.id}/review`)).decisions;
    } catch {
      byId("coach-says").textContent = words.away;
      setTimeout(() => this.load(links, loaded, retryMs * 2), retryMs);
      return;
    }
    const decisions = this.#decisions;
    if (!decisions.length) {
      byId("coach-says").textContent = words.nothing;
      return;
    }
    for (const decision of decisions) links[decision.step].append(mark(decision));
    const [right, all] = [decisions.filter((each) => !each.mistake).length, decisions.length];
    const cost = chips(decisions.reduce((total, each) => total + each.cost, 0));
    byId("coach-summary").textContent = fill(right === all ? words.flawless : words.summary, { right, all, cost });
    loaded();
    // The card counter's remarks are slow, so they are fetched after the grades are shown.
    this.#remarks = await getJson(`/rounds/${data.id}/coach`).catch(() => []);
    if (decisions.some((each) => this.#remarkOn(each))) loaded();
  }

  /** Shows the decision that this step leads to, or else the latest one made. */
  show(step) {
    const decisions = this.#decisions;
    const made = decisions.find((each) => each.step === step);
    const decision = made ?? decisions.findLast((each) => each.step <= step + 1) ?? decisions[0];
    if (!decision) return;
    const { move, chart, cost, mistake } = decision;
    const names = { move: phrases.plays[move], chart: phrases.plays[chart], cost: chips(cost) };
    const praise = decision.index_play ? words.index : words.right;
    const verdict = fill(!mistake ? praise : cost ? words.wrong : words.slight, names);
    const hand = element("b", "", fill(words.hand, { cards: ranks(decision.cards), up: ranks([decision.up]) }));
    const remark = element("span", "remark", countAt(decision), " ", this.#remarkOn(decision));
    const why = decision.index_play ? "" : decision.why;
    byId("coach-says").replaceChildren(hand, " ", verdict, " ", why, " ", remark);
    byId("coach-moves").replaceChildren(...decision.legal.map((each) => moveElement(each, decision)));
  }

  /** A sentence, if the cards already seen made another move better than the chart's. A right index play needs none. */
  #remarkOn({ step, chart, index_play: byIndex }) {
    if (byIndex) return "";
    const remark = this.#remarks.find((each) => each.step === step);
    const gain = remark && remark.cents[remark.move] - remark.cents[chart];
    return gain ? fill(words.counter, { move: phrases.plays[remark.move], gain: chips(gain) }) : "";
  }
}

function countAt({ running_count: running, true_count: perDeck }) {
  return running === null ? "" : fill(words.count, { running: countText(running), true: countText(perDeck) });
}

function mark({ mistake, cost, index_play: byIndex }) {
  if (!mistake) return element("b", "mark best", spoken(byIndex ? words.indexPlay : words.chart));
  return element("b", "mark mistake", spoken(words.mistake), cost && signed(-cost));
}

function moveElement({ move, share, net }, decision) {
  const tags = [move === decision.chart && words.chart, move === decision.move && words.played].filter(Boolean);
  const node = element(
    "li",
    "",
    element("span", "move", phrases.plays[move]),
    element("b", "", signed(net)),
    element("small", "", signedPercent(share)),
    tags.length && element("em", "", tags.join(" · ")),
  );
  node.classList.toggle("best", move === decision.chart);
  node.classList.toggle("mistake", move === decision.move && decision.mistake);
  return node;
}
