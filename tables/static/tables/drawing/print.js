// The rules as the felt and its placard state them, and the shoe.

import { element } from "../page.js";
import { chips, fill, phrases } from "../words.js";

export function printRules(felt, { rules, game }) {
  const [win, stake] = rules.blackjack_pays.split(":");
  const lines = {
    pays: fill(phrases.blackjackPays, { win, stake }),
    dealer: rules.hit_soft_17 ? phrases.hitsSoft17 : phrases.standsSoft17,
    insurance: phrases.insurancePays,
  };
  for (const arc of felt.querySelectorAll("[data-print]")) arc.textContent = lines[arc.dataset.print];
  const details = [
    rules.decks === 1 ? phrases.oneDeck : fill(phrases.decks, rules),
    rules.double_on === "any" ? phrases.doubleAny : fill(phrases.doubleOn, { totals: rules.double_on }),
    !rules.double_after_split && phrases.noDoubleAfterSplit,
    fill(phrases.splitTo, { hands: rules.max_hands }),
    rules.surrender && phrases.surrenderAllowed,
    fill(phrases.insuranceCosts, { share: rules.insurance_stake }),
  ];
  felt.querySelector(".placard").replaceChildren(
    element("p", "placard-game", Object.hasOwn(phrases.games, game) ? phrases.games[game] : game),
    element("p", "placard-limits", fill(phrases.limits, { least: chips(rules.min_bet), most: chips(rules.max_bet) })),
    element("ul", "", ...details.filter(Boolean).map((line) => element("li", "", line))),
    element("p", "visually-hidden", Object.values(lines).join(". ")),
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
