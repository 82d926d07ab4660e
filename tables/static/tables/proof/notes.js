// Compares a record with what this browser saw and sent while the round was played.

import { failed, passed, same, unknown } from "./findings.js";
import { completeRules } from "./round.js";
import { seenBefore, sentUnder } from "./witness.js";

const BETTING = ["bet", "rebet", "deal"];

/** `viewer` is the player who is looking, if they have a seat in the round. */
export function checkNotes(record, { table, round }, viewer) {
  const seen = seenBefore(table, round);
  const sent = sentUnder(record.proof.commitment);
  const players = new Set([viewer, ...sent.map(({ actor }) => actor)].filter(Boolean));
  return [checkOpening(record, seen), checkSeed(record, seen, sent, players), checkCommands(record, sent, players)];
}

function checkOpening(record, seen) {
  if (!seen) return unknown("seen:unknown");
  const { proof, rules } = record;
  const others = [seen, ...(seen.earlier ?? [])].filter(({ commitment }) => commitment !== proof.commitment);
  if (others.some((opening) => wasBinding(opening, record))) return failed("seen:commitment");
  // The round reopened under new rules while this browser was away.
  if (seen.commitment !== proof.commitment) return unknown("seen:unknown");
  if (!same(seen.shoe, proof.shoe)) return failed("seen:shoe");
  return same(completeRules(seen.rules), completeRules(rules)) ? passed("seen:passed") : failed("seen:rules");
}

/** Whether the round had to be dealt under this opening, because a change of rules cannot have replaced it. */
function wasBinding({ version, commitment, seed, abandoned }, { proof, events: [opening] }) {
  if (proof.client_seeds.includes(seed)) return true;
  if (abandoned) return false;
  const showsDeal = ({ type }) => !BETTING.includes(type) || (type === "deal" && "owner" in opening);
  return version >= opening.version || sentUnder(commitment).some((command) => command.accepted && showsDeal(command));
}

function checkSeed({ seats, proof, events }, seen, sent, players) {
  // A member who was staked by the clock gave no seed, and checks the round as a watcher would.
  const absent = events.filter(({ type, automatic }) => type === "bet_placed" && automatic).map(({ player }) => player);
  const bettors = [...players].filter((player) => !absent.includes(player));
  const own = proof.client_seeds.filter((_, index) => bettors.includes(seats[index]?.player));
  if (!own.length) return null;
  const made = [seen?.seed, ...sent.map((command) => command.client_seed)];
  return own.some((seed) => made.includes(seed)) ? passed("seed:passed") : unknown("seed:unknown");
}

function checkCommands({ events, status }, sent, players) {
  const recorded = events.flatMap(({ command }, step) => (command ? [{ command, step }] : []));
  const matched = new Set();
  for (const { accepted, ...command } of sent) {
    const found = recorded.filter((each) => each.command.id === command.id);
    const changed = found.find((each, index) => index > 0 || !same(command, each.command));
    if (changed) return failed("sent:changed", { step: changed.step, play: command.type });
    // A command that was refused, or never answered, need not be there. A restore loses accepted ones,
    // but it also voids their round.
    if (accepted && !found.length) {
      return status === "voided" ? unknown("sent:lost") : failed("sent:missing", { play: command.type });
    }
    matched.add(found[0]);
  }
  // Players' commands name the version that they answer, and operators' orders do not.
  const own = recorded.filter(({ command }) => players.has(command.actor) && "version" in command);
  const elsewhere = own.filter((each) => !matched.has(each));
  if (elsewhere.length) return unknown("sent:elsewhere", { steps: elsewhere.map(({ step }) => step).join(", ") });
  return own.length ? passed("sent:passed") : null;
}
