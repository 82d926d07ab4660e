// Checks a round's record. Each finding has a result (passed, failed or unknown) and a phrase.

import { commitmentOf, draw, fullShoe, shoeLess } from "./draws.js";

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const finding = (result, says, values) => ({ result, says, ...values });
const judged = (holds, subject) => finding(holds ? "passed" : "failed", `${subject}:${holds ? "passed" : "failed"}`);
const layout = ({ dealer, spots }) => [dealer, ...spots.flatMap((spot) => spot.hands.map((hand) => hand.cards))];

/**
 * `shown` is the replay's last frame. These may be null: `player` (the viewer, if they played),
 * `earlier` (the previous round's record), and `seen` and `seenEarlier` (this browser's notes).
 */
export async function checkRound({ table, round, record, player, earlier, shown, seen, seenEarlier }) {
  const { commitment, server_seed: seed, client_seeds: clientSeeds, shoe } = record.proof;
  const drawn = await draw({ seed, table, round, clientSeeds, shoe, decks: record.rules.decks }, record.cards.length);
  return [
    judged((await commitmentOf(seed)) === commitment, "commitment"),
    checkCards(record, drawn, shown),
    checkSeen(record, seen),
    seen && checkOwnSeed(record, seen, seen.player ?? player),
    checkShoe(record, earlier, seenEarlier),
  ].filter(Boolean);
}

function checkCards(record, drawn, shown) {
  const wrong = drawn.findIndex((card, index) => card !== record.cards[index]);
  if (wrong >= 0) {
    return finding("failed", "cards:failed", { number: wrong + 1, expected: drawn[wrong], found: record.cards[wrong] });
  }
  if (!same(layout(record), layout(shown)) || !dealtInOrder(record, drawn)) return finding("failed", "felt:failed");
  return finding("passed", drawn.length ? "cards:passed" : "cards:unused", { count: drawn.length });
}

/** Whether handing out the drawn cards as the events say ends in the record's hands. */
function dealtInOrder(record, drawn) {
  const left = [...drawn];
  const hands = Object.fromEntries(record.seats.map(({ spot }) => [spot, [[]]]));
  const dealer = [];
  for (const { type, spot, hand = 0 } of record.events) {
    if (type === "card_dealt") hands[spot]?.[hand]?.push(left.shift());
    if (type === "dealer_drew" || type === "hole_dealt") dealer.push(left.shift());
    if (type === "hand_split") hands[spot]?.splice(hand, 1, ...hands[spot][hand].map((card) => [card]));
  }
  return !left.length && same(layout(record), [dealer, ...Object.values(hands).flat()]);
}

function checkSeen({ proof, rules }, seen) {
  // A round that this browser saw but did not bet on may since have reopened under new rules.
  if (!seen || (!seen.seed && seen.commitment !== proof.commitment)) return finding("unknown", "seen:unknown");
  if (seen.commitment !== proof.commitment) return finding("failed", "seen:commitment");
  if (!same(seen.shoe, proof.shoe)) return finding("failed", "seen:shoe");
  // Notes taken before the site was upgraded lack the rules that the upgrade added.
  if (Object.entries(seen.rules).some(([key, value]) => rules[key] !== value)) return finding("failed", "seen:rules");
  return finding("passed", "seen:passed");
}

function checkOwnSeed({ seats, proof }, seen, player) {
  const own = proof.client_seeds.filter((_, index) => seats[index]?.player === player);
  if (!own.length) return null;
  return seen.seed ? judged(own.every((seed) => seed === seen.seed), "seed") : finding("unknown", "seed:unknown");
}

function checkShoe({ proof, rules, number }, earlier, seenEarlier) {
  if (same(proof.shoe, fullShoe(rules.decks))) return finding("passed", "shoe:full");
  if (!earlier) return number > 1 ? finding("unknown", "shoe:unknown") : judged(false, "shoe");
  const witnessed = seenEarlier?.commitment === earlier.proof.commitment;
  return judged(same(proof.shoe, shoeLess(witnessed ? seenEarlier.shoe : earlier.proof.shoe, earlier.cards)), "shoe");
}
