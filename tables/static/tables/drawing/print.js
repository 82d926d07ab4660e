// Prints the game's rules on the felt and its placard, and draws the shoe.

import { element } from "../page.js";
import { chips, fill, gameTitle, phrases } from "../words.js";

export function printRules(felt, { rules, game }) {
  const { lines, needs, limits, insurance } = phrases.print;
  const inEffect = ([rule]) => Object.entries(needs[rule] ?? {}).every(([other, least]) => rules[other] >= least);
  const printed = Object.entries(lines).filter(inEffect).map(([rule, byValue]) => [rule, new Map(byValue).get(rules[rule])]);
  // Two rules are printed in arcs across the felt, and all the others on the placard.
  const { blackjack_pays: pays, hit_soft_17: dealer, ...details } = Object.fromEntries(printed);
  const arcs = { pays, dealer, insurance };
  for (const arc of felt.querySelectorAll("[data-print]")) arc.textContent = arcs[arc.dataset.print];
  felt.querySelector(".placard").replaceChildren(
    element("p", "placard-game", gameTitle(game)),
    element("p", "placard-limits", fill(limits, { min_bet: chips(rules.min_bet), max_bet: chips(rules.max_bet) })),
    element("ul", "", ...Object.values(details).map((line) => line && element("li", "", line))),
    element("p", "visually-hidden", Object.values(arcs).join(". ")),
  );
}

export function drawShoe(shoe, frame) {
  const full = frame.rules.decks * 52;
  const left = Math.max(frame.shoe.reduce((total, count) => total + count, 0) - frame.cards_drawn, 0);
  const shuffling = frame.phase === "shuffling" && !frame.ending;
  shoe.classList.toggle("shuffling", shuffling);
  shoe.style.setProperty("--left", left / full);
  shoe.style.setProperty("--cut", 1 - frame.rules.penetration / 100);
  const count = left === full ? phrases.freshShoe : fill(phrases.cardsLeft, { cards: left });
  shoe.querySelector(".shoe-count").textContent = shuffling ? phrases.shuffling : count;
}
