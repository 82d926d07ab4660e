// Puts amounts, cards and names into the page's language, with the phrases that the server sent.

import { chips } from "../casino/header.js";
import { data } from "./page.js";

export { chips };
export const { phrases } = data;
export const signed = (cents) => chips(cents, "exceptZero");
const percent = new Intl.NumberFormat(document.documentElement.lang, {
  style: "percent",
  minimumFractionDigits: 1,
  signDisplay: "exceptZero",
});
export const signedPercent = (share) => percent.format(share).replace("-", "−");
export const countText = (count) => (count > 0 ? `+${count}` : String(count).replace("-", "−"));
export const fill = (template, values) => template.replace(/%\((\w+)\)s/g, (_, name) => values[name]);

export function cardName([rank, suit]) {
  return fill(phrases.suits[suit], { rank: phrases.ranks[rank] ?? rank.replace("T", "10") });
}

export const ranks = (cards) => cards.map(([rank]) => rank.replace("T", "10")).join(" ");

export function totalText(total, soft) {
  return soft && total < 21 ? `${total - 10} / ${total}` : String(total);
}

export function gameTitle(name) {
  return Object.hasOwn(phrases.games, name) ? phrases.games[name] : name[0].toUpperCase() + name.slice(1);
}

// A name that the site made up, such as guest-84656e51e8, is shown as words.
export function playerName({ name, player }) {
  const kind = name?.match(/^([a-z]+)-[0-9a-f]{10}$/)?.[1];
  if (Object.hasOwn(phrases.standIns, kind)) return fill(phrases.standIns[kind], { player });
  return name ?? fill(phrases.nameless, { player });
}
