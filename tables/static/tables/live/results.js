// The strip of the player's last results with this table's kind of chips, newest first. Each opens its round's replay.

import { byId, data, element, getJson } from "../page.js";
import { fill, phrases, signed } from "../words.js";

const KEPT = 10;

function item({ id, net, status }) {
  const result = status === "voided" ? phrases.voided : signed(net);
  const link = element("a", "", element("span", "", result));
  link.href = `/rounds/${id}`;
  link.ariaLabel = link.title = fill(phrases.replayOf, { result, round: id.split("-").at(-1) });
  link.dataset.sign = Math.sign(net);
  return element("li", "", link);
}

export class Results {
  #added = 0;
  #list = byId("results");

  constructor() {
    new ResizeObserver(() => this.#fit()).observe(this.#list);
  }

  /** Adds a round that has just been settled on this page. */
  add(id, net) {
    this.#added++;
    if (!this.#list.querySelector(`[href="/rounds/${id}"]`)) this.#list.prepend(item({ id, net }));
    this.#list.children[KEPT]?.remove();
    this.#fit();
  }

  /** Takes the list from the server, which also knows the rounds that this page did not see. */
  async load() {
    const added = this.#added;
    const history = await getJson(`/api/v1/rounds?room=${data.room?.id ?? "none"}`).catch(() => null);
    if (!history) return;
    // A round that ended meanwhile may be missing from the answer.
    if (added !== this.#added) return this.load();
    this.#list.replaceChildren(...history.results.slice(0, KEPT).map(item));
    this.#fit();
  }

  /** Hides the results that do not fit whole. If they were only clipped, Tab would still stop on them. */
  #fit() {
    const items = [...this.#list.children];
    for (const each of items) each.hidden = false;
    const { right } = this.#list.getBoundingClientRect();
    for (const each of items.filter((node) => node.getBoundingClientRect().right > right + 1)) each.hidden = true;
  }
}
