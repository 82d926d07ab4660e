// The browser's referee. It plays a round's commands by docs/rules.md, to find the events that they
// should have caused. It repeats the server's game on purpose, since a check must not rely on what it
// checks. tests/tables/pages/test_browser_referee.py holds the two to each other.

import { deal, dealTo, nextTurn, refund, startPlay } from "./dealing.js";
import { Hand, times } from "./hand.js";
import { CLOSURES, demand, placeOf, staked, sum } from "./round.js";

export const NEWEST_ENGINE = 1;
const CHIP = 100;
const SECOND = 1_000_000;

const PLAYS = {
  bet, rebet, deal: askForDeal, insure: answer, pass: answer,
  hit: move, stand: move, double: move, split: move, surrender: move,
};
const ORDERS = {
  time_out: timeOut,
  restart_clock(round) {
    for (const { waitingSince } of [round, ...round.spots]) if (waitingSince) waitingSince.at = round.now;
    round.emit("clock_restarted");
  },
  change_game: (round, { game }) => round.emit("game_changed", { game }),
  pause(round, { scope = "table" }) {
    demand(!round.pausedBy.has(scope));
    round.pausedBy.add(scope);
    round.emit("table_paused", { scope });
    if (round.stage === "betting") returnAllBets(round, CLOSURES.includes(scope) ? "closed" : "pause");
  },
  resume(round, { scope = "table" }) {
    demand(round.pausedBy.delete(scope));
    round.emit("table_resumed", { scope });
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
  PLAYS[type](round, command);
}

const betsAreOpen = (round) => round.stage === "betting" && !round.pausedBy.size;
const holders = (round) => new Map([...round.reserved, ...round.spots].map(({ spot, player }) => [spot, player]));

function bet(round, { actor: player, bets, client_seed = "" }) {
  const { rules } = round;
  const placed = Object.entries(bets).map(([spot, amount]) => [Number(spot), amount]);
  demand(betsAreOpen(round) && placed.length <= rules.spots_per_player);
  if (!placed.length) {
    returnBets(round, player, "cleared");
    return dealIfAllReady(round);
  }
  if (round.spotsOf(player).length) returnBets(round, player, "replaced");
  for (const [number, amount] of placed) {
    demand(Number.isInteger(number) && number >= 1 && number <= round.spotCount);
    demand(amount >= rules.min_bet && amount <= rules.max_bet && Number.isInteger(amount) && amount % CHIP === 0);
    demand((holders(round).get(number) ?? player) === player);
    const spot = { spot: number, player, bet: amount, client_seed, ready: false, insurance: null, insurancePaid: 0 };
    spot.hands = [new Hand(rules, spot)];
    round.spots = [...round.spots, spot].sort((a, b) => a.spot - b.spot);
    round.emit("bet_placed", { player, spot: number, amount, client_seed });
  }
  // At a shared table, only the first bet starts the clock.
  if (!round.shared || !round.waitingSince) round.waitingSince = round.moment;
}

function rebet(round, command) {
  const last = round.lastBets.filter(({ player }) => player === command.actor);
  demand(last.length);
  bet(round, { ...command, bets: Object.fromEntries(last.map(({ spot, amount }) => [spot, amount])) });
}

function returnBets(round, player, why, automatic = false) {
  const amount = sum(round.spotsOf(player), staked);
  round.spots = round.spots.filter((spot) => spot.player !== player);
  if (!round.spots.length && why !== "replaced") round.waitingSince = null;
  round.emit("bets_returned", { player, amount, why, automatic });
}

function returnAllBets(round, why) {
  for (const player of round.players) returnBets(round, player, why, true);
}

function askForDeal(round, { actor: player }) {
  const own = round.spotsOf(player);
  demand(betsAreOpen(round) && own.length && !own[0].ready);
  if (!round.shared) return deal(round);
  for (const spot of own) spot.ready = true;
  round.emit("player_readied", { player });
  dealIfAllReady(round);
}

function dealIfAllReady(round) {
  const isReady = (player) => round.spotsOf(player).some((spot) => spot.ready);
  if (round.spots.length && [...holders(round).values()].every(isReady)) deal(round);
}

function answer(round, { type, actor, version }) {
  const spot = round.spotsOf(actor).find(({ insurance }) => insurance === null);
  demand(round.stage === "insurance" && spot && version >= spot.waitingSince.version);
  insure(round, spot, type === "insure" ? times(spot.bet, round.rules.insurance_stake) : 0);
  startPlayIfAnswered(round);
}

function insure(round, spot, amount, automatic = false) {
  const { player } = spot;
  spot.insurance = amount;
  if (amount) round.emit("insurance_taken", { player, spot: spot.spot, amount });
  else round.emit("insurance_passed", { player, spot: spot.spot, automatic });
  for (const own of round.spotsOf(player)) own.waitingSince = round.moment;
}

function startPlayIfAnswered(round) {
  if (round.spots.every(({ insurance }) => insurance !== null)) startPlay(round);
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
  stand(round, hand, place, automatic = false) {
    Object.assign(hand, { stood: true, automatic });
    round.emit("hand_stood", { ...place, automatic });
  },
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
    for (const hand of hands.filter(({ done }) => !done)) MOVES.stand(round, hand, placeOf(hand), true);
    nextTurn(round);
  } else if (round.stage === "insurance") {
    const late = round.spots.filter((spot) => spot.insurance === null && overdue(spot, turnSeconds));
    demand(late.length);
    for (const spot of late) insure(round, spot, 0, true);
    startPlayIfAnswered(round);
  } else if (round.spots.length) {
    demand(overdue(round, shared ? rules.bet_seconds : turnSeconds));
    if (shared) deal(round, true);
    else returnAllBets(round, "time_out");
  } else {
    demand(round.reserved.length);
    round.released = true;
    round.emit("spots_released", { automatic: true });
  }
}
