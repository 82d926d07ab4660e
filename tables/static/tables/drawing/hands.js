// Draws the hands of one spot, or the dealer's hand.

import { element, spoken } from "../page.js";
import { chips, phrases, signed, totalText } from "../words.js";
import { FACE_DOWN, cardElement, paint } from "./card.js";

/** Rebuilds `root`, keeping the card elements that are still in play so that they can be animated. `owner` is a name. */
export function drawHands(root, hands, { round, active = null, owner = null }) {
  const signature = JSON.stringify([round, hands, active, owner]);
  if (root.signature === signature) return;
  const cards = matchCards(root.round === round ? root.cards : [], hands);
  Object.assign(root, { signature, round, cards });
  root.dataset.hands = hands.length;
  root.replaceChildren(
    ...hands.map((hand, index) => handElement(hand, cards[index], index === active, hands.length > 1)),
  );
  if (owner && hands.length) root.append(element("bdi", "owner", owner));
}

function matchCards(before, hands) {
  const spare = new Set(before.flat());
  const take = (card) => (spare.delete(card) ? card : null);
  const unmoved = hands.map((hand, h) =>
    hand.cards.map((code, c) => {
      const card = before[h]?.[c];
      if (card?.dataset.card === FACE_DOWN && code !== FACE_DOWN) paint(card, code);
      return card?.dataset.card === code ? take(card) : null;
    }),
  );
  const moved = (code) => take([...spare].find((card) => card.dataset.card === code));
  return hands.map((hand, h) => hand.cards.map((code, c) => unmoved[h][c] ?? moved(code) ?? cardElement(code)));
}

function handElement(hand, cards, active, split) {
  const final = hand.done || hand.outcome;
  const total = hand.total && totalElement(hand.total, hand.soft && !final);
  const showStake = hand.stake && (split || hand.doubled || hand.outcome);
  const head = element(
    "div",
    "hand-head",
    total,
    showStake && element("span", "stake", spoken(phrases.stake), chips(hand.stake)),
  );
  const fan = element("div", "fan", ...cards.map((card) => element("div", "slot", card)));
  fan.style.setProperty("--covered", cards.length - 1);
  if (hand.doubled && cards.length === 3) fan.classList.add("doubled");
  const node = element("div", "hand", active && spoken(phrases.inPlay), fan, head, outcomeElement(hand));
  if (hand.automatic) fan.append(element("span", "automatic", phrases.auto));
  node.classList.toggle("active", active);
  node.classList.toggle("over", hand.total > 21);
  return node;
}

/** A soft hand's lower total has its own element, so that the styles can hide it where space is short. */
function totalElement(total, soft) {
  const low = totalText(total, soft).slice(0, -String(total).length);
  return element("b", "total", low && element("span", "low", low), String(total));
}

function outcomeElement({ outcome, paid, stake }) {
  if (!outcome) return null;
  const net = paid !== stake && element("b", "", signed(paid - stake));
  const node = element("p", "outcome", element("span", "", phrases.outcomes[outcome]), net && " ", net);
  node.dataset.outcome = outcome;
  return node;
}
