// Notes each round's commitment, shoe and rules before the deal, and the seed that this browser sent.
// Verify compares the record with these notes, which the server cannot alter afterwards.

import { prune, recall, remember } from "../storage.js";

const ROUNDS_KEPT = 2000;
const key = (table, round) => `seen:${table}-${round}`;

export const seenBefore = (table, round) => recall(key(table, round));
export const forgetOldRounds = () => prune("seen:", ROUNDS_KEPT);

export function randomToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function witness(view) {
  if (view.phase !== "betting") return;
  const seen = seenBefore(view.table, view.round);
  // A change of rules may reopen a round with a new commitment, but not once we have bet on it.
  // So after our bet the first note is kept, and Verify reports any change.
  const staked = seen?.seed && view.spots.some(({ player }) => player === seen.player);
  if (staked || seen?.commitment === view.commitment) return;
  const { commitment, shoe, rules } = view;
  remember(key(view.table, view.round), { at: Date.now(), commitment, shoe, rules });
}

/** This browser's seed for the round. It is made after the commitment is noted, and all tabs share it. */
export function clientSeed(view) {
  witness(view);
  const seen = seenBefore(view.table, view.round);
  if (!seen) return randomToken(); // Bets have closed, and this one will be refused.
  if (seen.player !== view.you.player) {
    Object.assign(seen, { player: view.you.player, seed: randomToken() });
    remember(key(view.table, view.round), seen);
  }
  return seen.seed;
}
