// Checks a record against itself: that it can be read, and that playing it again gives all that it says.

import { CARDS } from "./draws.js";
import { difference, failed, passed } from "./findings.js";
import { NEWEST_ENGINE, play } from "./referee.js";
import { NEWEST_ROOM_ENGINE } from "./room.js";
import { NotAllowed, Round, completeRules, net, timeOf } from "./round.js";

const ANSWER_OF = { insurance_taken: "insure", insurance_passed: "pass" };
export const MOVE_OF = {
  ...ANSWER_OF,
  hand_hit: "hit", hand_stood: "stand", hand_doubled: "double", hand_split: "split", hand_surrendered: "surrender",
};

const isDigest = (text) => typeof text === "string" && /^[0-9a-f]{64}$/.test(text);
const isListOf = (list, isItem) => Array.isArray(list) && list.every(isItem);
const isUpTo = (most) => (number) => Number.isInteger(number) && number >= 0 && number <= most;

// The fields that the checks start from. Every other field is only compared with what they give.
const READABLE = {
  "rules": ({ rules }) => rules?.decks > 0 && isUpTo(8)(rules.decks),
  "cards": ({ cards }) => isListOf(cards, (card) => card === null || CARDS.includes(card)),
  "proof": ({ proof }) => Boolean(proof),
  "proof.commitment": ({ proof }) => isDigest(proof.commitment),
  "proof.server_seed": ({ proof, status }) =>
    isDigest(proof.server_seed) || (proof.server_seed === null && status === "voided"),
  "proof.client_seeds": ({ proof }) => isListOf(proof.client_seeds, (seed) => typeof seed === "string"),
  "proof.shoe": ({ proof }) => isListOf(proof.shoe, isUpTo(99)) && proof.shoe.length === CARDS.length,
  "seats": ({ seats }) => isListOf(seats, Boolean),
  "events": ({ events }) => isListOf(events, (event) => event && Number.isFinite(timeOf(event))),
  "events[0]": ({ events: [opening] }) =>
    opening?.type === "round_opened" && Number.isInteger(opening.version) && isListOf(opening.last_bets, Array.isArray),
  "events[0].engine": ({ events: [{ engine }] }) => engine > 0 && isUpTo(NEWEST_ENGINE)(engine),
  "events[0].seating.engine": ({ events: [{ seating }] }) => isUpTo(NEWEST_ROOM_ENGINE)(seating?.engine ?? 1),
};

/** The name of the first field that is missing or cannot be read, if there is one. */
export const unreadableField = (record) => Object.keys(READABLE).find((field) => !READABLE[field](record));

/** Returns `{ finding }`, with the referee's `round` too if the record's events make a whole, legal round. */
export function playAgain(record) {
  const { events, cards, proof } = record;
  const round = new Round(events[0], cards, proof.server_seed);
  for (let step = 1; step < events.length; step++) {
    const { command, at, ahead, ...event } = events[step];
    if (Date.parse(at) < Date.parse(events[step - 1].at)) return { finding: failed("play:time", { step }) };
    // A command is recorded in the first event that it causes, and in no other.
    const needsCommand = step === round.steps.length;
    if (needsCommand !== Boolean(command) || (command && !isAllowed(round, command, timeOf(events[step])))) {
      return { finding: failed("play:refused", { step }) };
    }
    const wrong = difference(round.steps[step].event, event);
    if (wrong) return { finding: failed("play:event", { step, ...wrong }) };
  }
  if (!round.ending || round.steps.length > events.length) return { finding: failed("play:unfinished") };
  const expected = summary(round, record);
  const stated = { ...record, rules: completeRules(record.rules) };
  const wrong = difference(expected, Object.fromEntries(Object.keys(expected).map((key) => [key, stated[key]])));
  return { round, finding: wrong ? failed("play:summary", wrong) : passed("play:passed") };
}

function isAllowed(round, command, now) {
  try {
    play(round, command, now);
    return true;
  } catch (error) {
    if (error instanceof NotAllowed) return false;
    throw error;
  }
}

/** What the rest of the record should say of this round. */
function summary({ opening, rules, spots, dealer, drawn, ending, seed, steps }, { table, events }) {
  const decisions = steps.map(({ event }) => event).filter(({ type }) => type in MOVE_OF);
  // A record lists the answers on insurance first and then the moves, each in the order of the spots.
  decisions.sort((a, b) => (b.type in ANSWER_OF) - (a.type in ANSWER_OF) || a.spot - b.spot);
  return {
    id: `${table}-${opening.round}`,
    number: opening.round,
    game: opening.game,
    room: opening.seating?.room,
    engine: opening.engine > 1 ? opening.engine : undefined,
    status: ending,
    ended_at: events.at(-1).at,
    rules,
    seats: spots.map(({ spot, player }) => ({ spot, player })),
    bets: spots.map(({ bet }) => bet),
    cards: drawn,
    moves: decisions.map(({ type }) => MOVE_OF[type]),
    dealer: dealer.cards,
    spots: spots.map((spot) => ({
      bet: spot.bet,
      insurance: spot.insurance ?? 0,
      net: ending === "voided" ? 0 : net(spot),
      hands: spot.hands.map(({ cards, stake, outcome }) => ({ cards, stake, outcome })),
    })),
    proof: {
      commitment: opening.commitment,
      server_seed: seed,
      client_seeds: spots.map((spot) => spot.client_seed),
      shoe: opening.shoe,
    },
  };
}
