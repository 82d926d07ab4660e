// The frames between two views, so that cards can land one at a time. Each event states its own
// effect, totals and payments included: nothing here knows a rule.

const newHand = (stake, cards = []) => ({ stake, cards, total: 0, outcome: null, paid: null });

function dealerTakes(frame, { card, total, soft }) {
  Object.assign(frame, { dealer: [...frame.dealer, card], dealer_total: total, dealer_soft: soft, turn: null });
}

function settle(frame, { paid, stake }, spot) {
  spot.won = (spot.won ?? 0) + paid - stake;
}

const EFFECTS = {
  round_opened(frame, { round, game, rules, shoe, commitment }) {
    Object.assign(frame, { round, game, rules, shoe, commitment, phase: "betting", ending: null, turn: null });
    Object.assign(frame, { spots: [], dealer: [], dealer_total: 0, face_down: false, cards_drawn: 0 });
  },
  bet_placed(frame, { spot, player, amount, name }) {
    frame.spots.push({ spot, player, name, bet: amount, insurance: null, net: null, hands: [newHand(amount)] });
    frame.spots.sort((a, b) => a.spot - b.spot);
  },
  bets_returned(frame, { player }) {
    frame.spots = frame.spots.filter((spot) => spot.player !== player);
  },
  bets_closed: (frame) => Object.assign(frame, { phase: "playing", reserved: [] }),
  card_dealt(frame, { card, total, soft }, spot, hand) {
    Object.assign(hand, { cards: [...hand.cards, card], total, soft });
    frame.cards_drawn++;
  },
  dealer_drew(frame, event) {
    dealerTakes(frame, event);
    frame.cards_drawn++;
  },
  hole_dealt: (frame) => Object.assign(frame, { face_down: true, cards_drawn: frame.cards_drawn + 1 }),
  hole_turned(frame, event) {
    dealerTakes(frame, event);
    frame.face_down = false;
  },
  insurance_taken: (frame, { amount }, spot) => (spot.insurance = amount),
  insurance_passed: (frame, event, spot) => (spot.insurance = 0),
  hand_stood: (frame, { automatic }, spot, hand) => Object.assign(hand, { done: true, automatic }),
  hand_doubled: (frame, { amount }, spot, hand) => Object.assign(hand, { doubled: true, stake: hand.stake + amount }),
  hand_split(frame, { amount }, spot, hand) {
    const [first, second] = hand.cards;
    spot.hands.splice(spot.hands.indexOf(hand), 1, newHand(hand.stake, [first]), newHand(amount, [second]));
  },
  insurance_settled: settle,
  hand_settled(frame, event, spot, hand) {
    Object.assign(hand, { outcome: event.outcome, paid: event.paid });
    settle(frame, event, spot);
  },
  round_settled(frame) {
    frame.ending = "settled";
    for (const spot of frame.spots) spot.net = spot.won;
  },
  round_voided: (frame) => Object.assign(frame, { ending: "voided", turn: null }),
};

export function advance(before, event) {
  const frame = { ...structuredClone(before), version: event.version };
  const spot = frame.spots.find((each) => each.spot === event.spot);
  EFFECTS[event.type]?.(frame, event, spot, spot?.hands[event.hand ?? 0]);
  return frame;
}
