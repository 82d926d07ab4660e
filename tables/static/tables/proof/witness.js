// Keeps what the table promised before each deal, and the seed that this browser sent.
// The proof is worth something only against notes that the server cannot reach.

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
  // New rules reopen a round under a new commitment, but never under a bet that holds our seed.
  const staked = seen?.seed && view.spots.some(({ player }) => player === seen.player);
  if (staked || seen?.commitment === view.commitment) return;
  const { commitment, shoe, rules } = view;
  remember(key(view.table, view.round), { at: Date.now(), commitment, shoe, rules });
}

/** Made only after the commitment is noted, and the same in every tab for the whole round. */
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
