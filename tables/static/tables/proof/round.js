// A round as the browser's referee keeps it: the table, and each event so far with the frame after it.

import { Hand } from "./hand.js";

// Rules that were added after the first release, each with its value in a round that does not state it.
const LATER_RULES = { resplit_aces: false };
// An event leaves out these fields when they are false or zero.
const OPTIONAL_FIELDS = ["soft", "hand", "automatic"];
// A pause with one of these scopes closes the table.
export const CLOSURES = ["closed", "retired"];

export const completeRules = (rules) => ({ ...LATER_RULES, ...rules });
export const sum = (items, amount) => items.reduce((total, item) => total + amount(item), 0);
export const staked = (spot) => sum(spot.hands, (hand) => hand.stake) + (spot.insurance ?? 0);
export const net = (spot) => sum(spot.hands, (hand) => hand.paid) + spot.insurancePaid - staked(spot);

/** The time on the server's clock when an event happened, in microseconds. */
export function timeOf({ at, ahead = 0 }) {
  const [, seconds, fraction = "0"] = /^(.{19})(\.\d+)?Z$/.exec(at) ?? [];
  return Date.parse(`${seconds}Z`) * 1000 + Math.round(fraction * 1e6) - ahead;
}

/** Thrown when a command is against the rules. */
export class NotAllowed extends Error {}

export function demand(condition) {
  if (!condition) throw new NotAllowed();
}

export class Round {
  stage = "betting"; // Then dealing, insurance, playing, settling and ended.
  ending = null;
  spots = [];
  drawn = [];
  hole = undefined; // The card that lies face down. It is null if a void left it unknown.
  pausedBy = new Set();
  steps = [];
  now = 0; // The time of the command being played, in microseconds.
  waitingSince = null; // The version and time at which the table began to wait for bets or for a move.

  /** `opening` is the round's first event, and `cards` are all of its cards in the order drawn. */
  constructor(opening, cards, seed) {
    const rules = completeRules(opening.rules);
    const lastBets = opening.last_bets.map(([spot, player, amount]) => ({ spot, player, amount }));
    Object.assign(this, { opening, cards, seed, rules, lastBets, dealer: new Hand(rules) });
    this.shared = opening.owner === undefined;
    this.spotCount = this.shared ? 7 : 3;
    this.released = Boolean(opening.released);
    this.seating = structuredClone(opening.seating);
    this.emit("round_opened");
    // A tournament's betting clock starts at the opening, and not at the first bet.
    if (this.inTournament) this.waitingSince = { version: opening.version, at: timeOf(opening) };
  }

  get version() {
    return this.opening.version + this.steps.length - 1;
  }

  get moment() {
    return { version: this.version, at: this.now };
  }

  get closed() {
    return CLOSURES.some((scope) => this.pausedBy.has(scope));
  }

  get players() {
    return [...new Set(this.spots.map((spot) => spot.player))];
  }

  get takesBets() {
    return this.stage === "betting" && !this.#held;
  }

  get #held() {
    return this.pausedBy.size > 0 || Boolean(this.seating?.waiting);
  }

  get inTournament() {
    return Number.isInteger(this.seating?.rounds_left);
  }

  /** The members of a room who can pay the minimum bet. */
  get membersIn() {
    return this.seating.members.filter(({ stack }) => stack >= this.rules.min_bet);
  }

  /** The spots that are kept: a room's for its members, others for last round's players. */
  get reserved() {
    if (this.seating) return this.seating.members;
    return this.shared && this.stage === "betting" && !this.released ? this.lastBets : [];
  }

  get turn() {
    return this.stage === "playing" ? this.spots.flatMap((spot) => spot.hands).find((hand) => !hand.done) : undefined;
  }

  member(player) {
    return this.seating?.members.find((member) => member.player === player);
  }

  spotsOf(player) {
    return this.spots.filter((spot) => spot.player === player);
  }

  draw() {
    demand(this.drawn.length < this.cards.length);
    this.drawn.push(this.cards[this.drawn.length]);
    return this.drawn.at(-1);
  }

  /** Notes an event. The caller has already changed the table. */
  emit(type, fields = {}) {
    const given = Object.entries(fields).filter(([name, value]) => value || !OPTIONAL_FIELDS.includes(name));
    const version = this.version + 1;
    this.steps.push({ event: { version, type, ...Object.fromEntries(given) }, frame: this.#frame(version) });
  }

  /** What the replay should draw. */
  #frame(version) {
    const { dealer, turn, stage, seating } = this;
    const phase = { betting: "betting", insurance: "insurance", ended: "shuffling" }[stage] ?? "playing";
    return {
      version,
      phase: this.#held && ["betting", "ended"].includes(stage) ? "paused" : phase,
      closed: this.closed,
      ending: this.ending,
      cards_drawn: this.drawn.length,
      dealer: [...dealer.cards],
      dealer_total: dealer.total,
      dealer_soft: dealer.soft,
      face_down: this.hole !== undefined,
      spots: this.spots.map((each) => {
        const { spot, player, bet, ready, insurance, hands } = each;
        const result = this.ending === "settled" ? net(each) : null;
        return { spot, player, bet, ready, insurance, net: result, hands: hands.map(handAsDrawn) };
      }),
      reserved: this.reserved.map(({ spot, player }) => ({ spot, player })),
      turn: turn ? placeOf(turn) : null,
      seating: seating ? { room: seating.room, rounds_left: seating.rounds_left, waiting: seating.waiting } : null,
    };
  }
}

export function placeOf(hand) {
  const { player, spot, hands } = hand.spot;
  return { player, spot, hand: hands.indexOf(hand) };
}

function handAsDrawn({ cards, stake, total, soft, split, doubled, surrendered, done, automatic, outcome, paid }) {
  return { cards: [...cards], stake, total, soft, split, doubled, surrendered, done, automatic, outcome, paid };
}
