// The browser's referee. It plays a round's commands by docs/play/rules.md, to find the events that they
// should have caused. It repeats the server's game on purpose, since a check must not rely on what it
// checks. tests/tables/pages/test_browser_referee.py holds the two to each other.

import { askForDeal, bet, rebet, returnAllBets, stakeAbsentMembers } from "./betting.js";
import { deal, dealTo, insure, nextTurn, refund, stand, startPlayIfAnswered } from "./dealing.js";
import { Hand, times } from "./hand.js";
import { ROOM_ORDERS } from "./room.js";
import { CLOSURES, demand, placeOf, staked, sum } from "./round.js";

export const NEWEST_ENGINE = 1;
const SECOND = 1_000_000;

const PLAYS = {
  bet, rebet, deal: askForDeal, insure: answer, pass: answer,
  hit: move, stand: move, double: move, split: move, surrender: move,
};
const ORDERS = {
  ...ROOM_ORDERS,
  time_out: timeOut,
  restart_clock(round) {
    for (const { waitingSince } of [round, ...round.spots]) if (waitingSince) waitingSince.at = round.now;
    round.emit("clock_restarted");
  },
  change_game(round, { game }) {
    demand(!round.inTournament);
    round.emit("game_changed", { game });
  },
  pause(round, { scope = "table" }) {
    demand(!round.pausedBy.has(scope));
    round.pausedBy.add(scope);
    round.emit("table_paused", { scope });
    if (round.stage === "betting") returnAllBets(round, CLOSURES.includes(scope) ? "closed" : "pause");
  },
  resume(round, { scope = "table" }) {
    demand(round.pausedBy.delete(scope));
    round.emit("table_resumed", { scope });
    if (round.inTournament && round.takesBets) round.waitingSince = round.moment;
  },
  void(round, command) {
    demand(command.round === round.opening.round && !round.players.includes(command.actor));
    refund(round);
  },
};

/** Plays one command at the time `now`. Throws NotAllowed if the table should have refused it. */
export function play(round, command, now) {
  const { type, actor, version } = command;
  demand(!round.ending);
  round.now = now;
  if (Object.hasOwn(ORDERS, type)) return ORDERS[type](round, command);
  demand(Object.hasOwn(PLAYS, type) && Number.isInteger(actor) && (round.shared || actor === round.opening.owner));
  demand(round.opening.version <= version && version <= round.version);
  const member = round.member(actor);
  demand(!round.seating || member);
  PLAYS[type](round, command);
  demand(!member || sum(round.spotsOf(actor), staked) <= member.stack);
}

function answer(round, { type, actor, version }) {
  const spot = round.spotsOf(actor).find(({ insurance }) => insurance === null);
  demand(round.stage === "insurance" && spot && version >= spot.waitingSince.version);
  insure(round, spot, type === "insure" ? times(spot.bet, round.rules.insurance_stake) : 0);
  startPlayIfAnswered(round);
}

function move(round, { type, actor, version }) {
  const hand = round.turn;
  demand(hand?.spot.player === actor && version >= round.waitingSince.version && hand.may(type));
  MOVES[type](round, hand, placeOf(hand));
  nextTurn(round);
}

const MOVES = {
  hit(round, hand, place) {
    round.emit("hand_hit", place);
    dealTo(round, hand);
  },
  stand: (round, hand) => stand(round, hand),
  surrender(round, hand, place) {
    hand.surrendered = true;
    round.emit("hand_surrendered", place);
  },
  double(round, hand, place) {
    const amount = hand.stake;
    Object.assign(hand, { doubled: true, stake: 2 * amount });
    round.emit("hand_doubled", { ...place, amount });
    dealTo(round, hand);
  },
  split(round, { spot, cards, stake }, place) {
    const halves = cards.map((card) => new Hand(round.rules, spot, { cards: [card], split: true }));
    spot.hands.splice(place.hand, 1, ...halves);
    round.emit("hand_split", { ...place, amount: stake });
    for (const half of halves) dealTo(round, half);
  },
};

function timeOut(round) {
  const { rules, shared, turn } = round;
  const turnSeconds = shared ? rules.turn_seconds : rules.private_turn_seconds;
  const overdue = ({ waitingSince }, seconds) => round.now >= waitingSince.at + seconds * SECOND;
  if (turn) {
    demand(overdue(round, turnSeconds));
    const hands = round.spotsOf(turn.spot.player).flatMap((spot) => spot.hands);
    for (const hand of hands.filter(({ done }) => !done)) stand(round, hand, true);
    nextTurn(round);
  } else if (round.stage === "insurance") {
    const late = round.spots.filter((spot) => spot.insurance === null && overdue(spot, turnSeconds));
    demand(late.length);
    for (const spot of late) insure(round, spot, 0, true);
    startPlayIfAnswered(round);
  } else if (round.inTournament) {
    demand(round.takesBets && overdue(round, rules.bet_seconds));
    stakeAbsentMembers(round);
    deal(round, true);
  } else if (round.spots.length) {
    demand(overdue(round, shared ? rules.bet_seconds : turnSeconds));
    if (shared) deal(round, true);
    else returnAllBets(round, "time_out");
  } else {
    demand(!round.seating && round.reserved.length);
    round.released = true;
    round.emit("spots_released", { automatic: true });
  }
}
