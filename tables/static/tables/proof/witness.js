// Notes each round's commitment, shoe and rules before the deal, and each command that this browser sends.
// Verify compares the record with these notes, which the server cannot alter afterwards.

import { prune, recall, recallAll, remember } from "../storage.js";

// The notes of this many rounds fit in the 5 MB of storage that browsers allow a site.
const ROUNDS_KEPT = { "seen:": 2000, "sent:": 1000 };
const TAB = randomToken().slice(0, 8);
const seenKey = (table, round) => `seen:${table}-${round}`;
// Each tab keeps its own list of commands, since two tabs could overwrite each other's changes to one list.
const sentKey = (commitment, tab) => `sent:${commitment}:${tab}`;

export const seenBefore = (table, round) => recall(seenKey(table, round));
export const sentUnder = (commitment) => recallAll(sentKey(commitment, "")).flatMap(({ commands }) => commands);

export function forgetOldRounds() {
  for (const [kind, most] of Object.entries(ROUNDS_KEPT)) prune(kind, most);
}

export function randomToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function witness(view) {
  if (view.phase !== "betting") return;
  const { version, commitment, shoe, rules } = view;
  const seen = seenBefore(view.table, view.round);
  const earlier = seen?.earlier ?? [];
  if ([seen, ...earlier].some((opening) => opening?.commitment === commitment)) return;
  // A change of rules reopens a round that has no bets, with a new commitment. The earlier opening is
  // kept, so that Verify can tell this from a commitment that changed under the player's bet.
  if (seen) {
    const staked = view.spots.some(({ player }) => player === seen.player);
    earlier.push({ version: seen.version, commitment: seen.commitment, seed: seen.seed, abandoned: !staked });
  }
  remember(seenKey(view.table, view.round), { at: Date.now(), version, commitment, shoe, rules, earlier });
}

/** This browser's seed for the round. It is made after the commitment is noted, and all tabs share it. */
export function clientSeed(view) {
  witness(view);
  const seen = seenBefore(view.table, view.round);
  if (!seen) return randomToken(); // Bets have closed, and this one will be refused.
  if (seen.player !== view.you.player) {
    Object.assign(seen, { player: view.you.player, seed: randomToken() });
    remember(seenKey(view.table, view.round), seen);
  }
  return seen.seed;
}

/** Notes a command that is about to be sent. Returns a function to call if the table accepts it. */
export function witnessCommand(view, command) {
  const key = sentKey(view.commitment, TAB);
  const note = (accepted) => {
    const others = (recall(key)?.commands ?? []).filter(({ id }) => id !== command.id);
    remember(key, { at: Date.now(), commands: [...others, { ...command, actor: view.you.player, accepted }] });
  };
  note(false);
  return () => note(true);
}
