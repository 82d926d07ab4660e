// The chips to choose from. One is always chosen.

import { DENOMINATIONS, chipElement } from "../drawing/chips.js";
import { element } from "../page.js";
import { recall, remember } from "../storage.js";
import { chips, fill, phrases } from "../words.js";

const SIZE = 6;
const FIRST_CHOICE = 1000;

export class Rack {
  #inputs = [];
  #wanted = recall("chip") ?? FIRST_CHOICE;

  constructor(root, changed) {
    this.root = root;
    root.addEventListener("change", ({ target }) => {
      remember("chip", (this.#wanted = Number(target.value)));
      changed();
    });
  }

  /** The chosen chip's value, in cents. */
  get chosen() {
    return Number(this.#inputs.find((input) => input.checked).value);
  }

  show({ rules, you, phase }) {
    const cents = DENOMINATIONS.map((value) => value * 100).filter((value) => value <= rules.max_bet);
    const first = Math.min(cents.findLastIndex((value) => value <= rules.min_bet), cents.length - SIZE);
    const values = cents.slice(Math.max(first, 0)).slice(0, SIZE);
    if (String(values) !== String(this.#inputs.map((input) => input.value))) this.#fill(values);
    // Chips are disabled only while betting, since in mid-round the balance is about to change.
    const affordable = values.filter((value, index) => !index || phase !== "betting" || value <= you.balance);
    const choice = affordable.findLast((value) => value <= this.#wanted) ?? values[0];
    for (const input of this.#inputs) {
      input.disabled = !affordable.includes(Number(input.value));
      input.checked = Number(input.value) === choice;
    }
  }

  step(direction) {
    this.#inputs[this.#inputs.findIndex((input) => input.checked) + direction]?.click();
  }

  #fill(values) {
    this.#inputs = values.map((value) => {
      const ariaLabel = fill(phrases.chip, { amount: chips(value) });
      return Object.assign(element("input"), { type: "radio", name: "chip", value, ariaLabel });
    });
    const labels = this.#inputs.map((input) => element("label", "", input, chipElement(input.value / 100)));
    this.root.replaceChildren(...labels);
  }
}
