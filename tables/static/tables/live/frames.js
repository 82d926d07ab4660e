// Works out the table after each event of a message, so that cards can be shown one at a time.
// Events carry their own totals and payments, so no rule of the game is repeated here.
// tests/tables/pages/test_frames.py checks every frame against the server's `evolve`.

const EMPTY_HAND = {
  cards: [], total: 0, soft: false, outcome: null, paid: null,
  split: false, doubled: false, surrendered: false, done: false, automatic: false,
};

function dealerTakes(frame, { card, total, soft = false }) {
  Object.assign(frame, { dealer: [...frame.dealer, card], dealer_total: total, dealer_soft: soft, turn: null });
}

function settle(frame, { paid, stake }, spot) {
  spot.netSoFar = (spot.netSoFar ?? 0) + paid - stake;
}

const EFFECTS = {
  round_opened(frame, { round, game, rules, shoe, commitment }) {
    Object.assign(frame, { round, game, rules, shoe, commitment, phase: "betting", ending: null, turn: null });
    Object.assign(frame, { spots: [], dealer: [], dealer_total: 0, dealer_soft: false, face_down: false, cards_drawn: 0 });
  },
  bet_placed(frame, { spot, player, amount, name }) {
    const hands = [{ ...EMPTY_HAND, stake: amount }];
    frame.spots.push({ spot, player, name, bet: amount, ready: false, insurance: null, net: null, hands });
    frame.spots.sort((a, b) => a.spot - b.spot);
  },
  bets_returned(frame, { player }) {
    frame.spots = frame.spots.filter((spot) => spot.player !== player);
  },
  player_readied(frame, { player }) {
    for (const spot of frame.spots) spot.ready ||= spot.player === player;
  },
  bets_closed: (frame) => Object.assign(frame, { phase: "playing", reserved: frame.seating ? frame.reserved : [] }),
  card_dealt(frame, { card, total, soft = false }, spot, hand) {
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
  hand_stood: (frame, { automatic = false }, spot, hand) => Object.assign(hand, { done: true, automatic }),
  hand_surrendered: (frame, event, spot, hand) => Object.assign(hand, { done: true, surrendered: true }),
  hand_doubled: (frame, { amount }, spot, hand) => Object.assign(hand, { doubled: true, stake: hand.stake + amount }),
  hand_split(frame, event, spot, hand) {
    const halves = hand.cards.map((card) => ({ ...EMPTY_HAND, stake: hand.stake, cards: [card], split: true }));
    spot.hands.splice(spot.hands.indexOf(hand), 1, ...halves);
  },
  insurance_settled: settle,
  hand_settled(frame, event, spot, hand) {
    Object.assign(hand, { outcome: event.outcome, paid: event.paid });
    settle(frame, event, spot);
  },
  round_settled(frame) {
    frame.ending = "settled";
    for (const spot of frame.spots) spot.net = spot.netSoFar;
    if (frame.seating?.rounds_left) frame.seating.rounds_left--;
  },
  round_voided: (frame) => Object.assign(frame, { ending: "voided", turn: null }),
  member_seated(frame, { spot, player, name }) {
    frame.reserved.push({ spot, player, name });
    frame.reserved.sort((a, b) => a.spot - b.spot);
  },
  member_unseated(frame, { player }) {
    frame.reserved = frame.reserved.filter((holder) => holder.player !== player);
  },
  wait_started: (frame) => (frame.seating.waiting = true),
  wait_ended: (frame) => (frame.seating.waiting = false),
};

export function advance(before, event) {
  const frame = { ...structuredClone(before), version: event.version };
  const spot = frame.spots.find((each) => each.spot === event.spot);
  EFFECTS[event.type]?.(frame, event, spot, spot?.hands[event.hand ?? 0]);
  return frame;
}
