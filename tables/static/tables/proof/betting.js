// Bets, and the wait for the deal, in the browser's referee.

import { deal } from "./dealing.js";
import { Hand } from "./hand.js";
import { demand, staked, sum } from "./round.js";

const CHIP = 100;

const holders = (round) => new Map([...round.reserved, ...round.spots].map(({ spot, player }) => [spot, player]));

export function bet(round, { actor: player, bets, client_seed = "" }) {
  const { rules } = round;
  const placed = Object.entries(bets).map(([spot, amount]) => [Number(spot), amount]);
  demand(round.takesBets && placed.length <= rules.spots_per_player);
  if (!placed.length) {
    returnBets(round, player, "cleared");
    return dealIfAllReady(round);
  }
  if (round.spotsOf(player).length) returnBets(round, player, "replaced");
  for (const [number, amount] of placed) {
    demand(Number.isInteger(number) && number >= 1 && number <= round.spotCount);
    demand(amount >= rules.min_bet && amount <= rules.max_bet && Number.isInteger(amount) && amount % CHIP === 0);
    demand(round.seating ? round.member(player).spot === number : (holders(round).get(number) ?? player) === player);
    place(round, { player, spot: number, amount, client_seed });
  }
  // At a shared table, only the first bet starts the clock.
  if (!round.shared || !round.waitingSince) round.waitingSince = round.moment;
}

function place(round, fields) {
  const { spot: number, player, amount, client_seed, automatic } = fields;
  const spot = { spot: number, player, bet: amount, client_seed, automatic, ready: false, insurance: null, insurancePaid: 0 };
  spot.hands = [new Hand(round.rules, spot)];
  round.spots = [...round.spots, spot].sort((a, b) => a.spot - b.spot);
  round.emit("bet_placed", fields);
}

export function rebet(round, command) {
  const last = round.lastBets.filter(({ player }) => player === command.actor);
  demand(last.length);
  bet(round, { ...command, bets: Object.fromEntries(last.map(({ spot, amount }) => [spot, amount])) });
}

export function stakeAbsentMembers(round) {
  for (const { spot, player } of round.membersIn) {
    if (round.spotsOf(player).length) continue;
    place(round, { player, spot, amount: round.rules.min_bet, client_seed: "", automatic: true });
  }
}

export function returnBets(round, player, why, automatic = false) {
  const amount = sum(round.spotsOf(player), staked);
  round.spots = round.spots.filter((spot) => spot.player !== player);
  if (!round.spots.length && why !== "replaced" && !round.inTournament) round.waitingSince = null;
  round.emit("bets_returned", { player, amount, why, automatic });
}

export function returnAllBets(round, why) {
  for (const player of round.players) returnBets(round, player, why, true);
}

export function askForDeal(round, { actor: player }) {
  const own = round.spotsOf(player);
  demand(round.takesBets && own.length && !own[0].ready);
  if (!round.shared) return deal(round);
  for (const spot of own) spot.ready = true;
  round.emit("player_readied", { player });
  dealIfAllReady(round);
}

export function dealIfAllReady(round) {
  const isReady = (player) => round.spotsOf(player).some((spot) => spot.ready);
  const awaited = round.seating ? round.membersIn.map(({ player }) => player) : [...holders(round).values()];
  if (round.spots.length && awaited.every(isReady)) deal(round);
}
