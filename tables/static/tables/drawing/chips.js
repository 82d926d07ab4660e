// Draws a single chip from above, or an amount as a stack of chips.

import { element } from "../page.js";

/** The chips' face values, in whole chips and not cents. */
export const DENOMINATIONS = [1, 5, 10, 25, 100, 500, 1000, 5000, 25_000, 100_000, 500_000];
const TALLEST_STACK = 8;

function chipFace(value) {
  const label = value < 1 ? "½" : value < 1000 ? String(value) : `${value / 1000}K`;
  return `<use href="#chip"/><text class="digits-${label.length}">${label}</text>`;
}

const colour = (value) => `chip-${DENOMINATIONS.indexOf(value) + 1}`;

function drawn(className, art) {
  const node = element("span", className);
  node.ariaHidden = "true";
  node.innerHTML = `<svg viewBox="-20 -20 40 40">${art}</svg>`;
  return node;
}

export const chipElement = (value) => drawn("chip", `<g class="${colour(value)}">${chipFace(value)}</g>`);

/** The fewest chips that make the amount, the largest at the bottom. */
export function stackElement(cents) {
  const values = [];
  let left = cents / 100;
  for (const value of DENOMINATIONS.toReversed()) {
    for (; left >= value && values.length < TALLEST_STACK; left -= value) values.push(value);
  }
  if (left && values.length < TALLEST_STACK) values.push(0.5);
  const chips = values.map((value, height) => {
    const lean = ((height * 7) % 3) - 1; // A slightly crooked stack looks more natural.
    const spin = 5.2 + (values.length - 1 - height) * 3.1;
    return `<g class="${colour(value)}" transform="translate(${height && lean * 0.7} ${-2 - height * 4})">
      <use href="#chip-edge" stroke-dashoffset="${spin}"/><g transform="scale(1 .75)">${chipFace(value)}</g></g>`;
  });
  return drawn("chip stack", `<ellipse class="shade" cy="4.5" rx="21.5" ry="16"/>${chips.join("")}`);
}
