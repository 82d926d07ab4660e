// What the dealer does unasked, in the browser's referee: deal, peek, play for the absent, draw, pay and refund.

import { Hand, points } from "./hand.js";
import { placeOf, staked, sum } from "./round.js";

const PEEKS_UNDER = { ace_ten: [1, 10], ace: [1] };

export function deal(round, automatic = false) {
  round.stage = "dealing";
  round.emit("bets_closed", { automatic });
  for (const spot of round.spots) dealTo(round, spot.hands[0]);
  dealerTakes(round, round.draw());
  for (const spot of round.spots) dealTo(round, spot.hands[0]);
  if (round.rules.peek !== "none") {
    Object.assign(round, { hole: round.draw(), stage: "playing" });
    round.emit("hole_dealt");
  }
  if (points(round.dealer.cards[0]) !== 1) return startPlay(round);
  round.stage = "insurance";
  round.emit("insurance_offered");
  for (const spot of round.spots) spot.waitingSince = round.moment;
  for (const spot of round.spots) if (spot.automatic) insure(round, spot, 0, true);
  startPlayIfAnswered(round);
}

export function insure(round, spot, amount, automatic = false) {
  const { player } = spot;
  spot.insurance = amount;
  if (amount) round.emit("insurance_taken", { player, spot: spot.spot, amount });
  else round.emit("insurance_passed", { player, spot: spot.spot, automatic });
  for (const own of round.spotsOf(player)) own.waitingSince = round.moment;
}

export function startPlayIfAnswered(round) {
  if (round.spots.every(({ insurance }) => insurance !== null)) startPlay(round);
}

export function stand(round, hand, automatic = false) {
  Object.assign(hand, { stood: true, automatic });
  round.emit("hand_stood", { ...placeOf(hand), automatic });
}

export function dealTo(round, hand) {
  const card = round.draw();
  hand.cards.push(card);
  const { spot, hand: index } = placeOf(hand);
  round.emit("card_dealt", { spot, hand: index, card, total: hand.total, soft: hand.soft });
}

function startPlay(round) {
  const { rules, hole } = round;
  const [upCard] = round.dealer.cards;
  round.stage = "playing";
  if (rules.peek === "none") {
    round.emit("play_started");
  } else if (PEEKS_UNDER[rules.peek].includes(points(upCard))) {
    // A hole card that stayed unknown made no blackjack, or the round would have ended here.
    const blackjack = hole !== null && new Hand(rules, null, { cards: [upCard, hole] }).blackjack;
    if (blackjack) round.stage = "settling";
    round.emit("dealer_peeked", { blackjack });
  }
  nextTurn(round);
}

/** Waits for the next decision or, if there is none, finishes the round. */
export function nextTurn(round) {
  while (round.turn?.spot.automatic) stand(round, round.turn, true);
  round.waitingSince = round.moment;
  if (round.turn) return;
  const { dealer, rules } = round;
  if (round.hole === undefined) dealerTakes(round, round.draw());
  else turnHole(round);
  const hands = round.spots.flatMap((spot) => spot.hands);
  const contested = hands.some((hand) => hand.total <= 21 && !hand.surrendered && !hand.blackjack);
  while (contested && dealer.total < (dealer.soft && rules.hit_soft_17 ? 18 : 17)) dealerTakes(round, round.draw());
  for (const spot of round.spots) pay(round, spot);
  if (round.inTournament) round.seating.rounds_left--;
  end(round, "settled");
}

export function refund(round) {
  if (round.hole) turnHole(round);
  for (const player of round.players) {
    round.emit("stakes_refunded", { player, amount: sum(round.spotsOf(player), staked) });
  }
  end(round, "voided");
}

function dealerTakes(round, card, type = "dealer_drew") {
  const { dealer } = round;
  dealer.cards.push(card);
  round.emit(type, { card, total: dealer.total, soft: dealer.soft });
}

function turnHole(round) {
  const card = round.hole;
  Object.assign(round, { hole: undefined, stage: "settling" });
  dealerTakes(round, card, "hole_turned");
}

function pay(round, spot) {
  if (spot.insurance) {
    const [stake, paid] = [spot.insurance, round.dealer.blackjack ? 3 * spot.insurance : 0];
    spot.insurancePaid = paid;
    round.emit("insurance_settled", { player: spot.player, spot: spot.spot, stake, paid });
  }
  for (const hand of spot.hands) {
    const result = hand.against(round.dealer);
    Object.assign(hand, result);
    round.emit("hand_settled", { ...placeOf(hand), stake: hand.stake, ...result });
  }
}

function end(round, ending) {
  Object.assign(round, { stage: "ended", ending });
  round.emit(`round_${ending}`, { seed: round.seed });
}
