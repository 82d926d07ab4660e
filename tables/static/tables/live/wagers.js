// Turns clicks on circles into `bet` commands, and remembers them so that they can be undone.

import { clientSeed } from "../proof/witness.js";

export const STAKING = ["bet", "rebet"];
export const ownSpots = (view) => view.spots.filter((spot) => spot.player === view.you.player);
const ownBets = (view) => Object.fromEntries(ownSpots(view).map(({ spot, bet }) => [spot, bet]));

/**
 * The circles that the player may bet on: those with their bets, then those kept for them, then
 * free ones from the centre outwards. In a room, a member has one circle and no other is free.
 */
export function openCircles(view) {
  const holders = new Map([...view.reserved, ...view.spots].map(({ spot, player }) => [spot, player]));
  const all = Array.from({ length: view.spot_count }, (_, index) => index + 1);
  const staked = ownSpots(view).map(({ spot }) => spot);
  const kept = all.filter((spot) => holders.get(spot) === view.you.player && !staked.includes(spot));
  if (view.seating) return [...staked, ...kept];
  const fromCentre = (spot) => Math.abs(spot - (view.spot_count + 1) / 2);
  const free = all.filter((spot) => !holders.has(spot)).sort((a, b) => fromCentre(a) - fromCentre(b) || b - a);
  return [...staked, ...kept, ...free];
}

/** How much a chip adds to a circle. On an empty circle it is raised to the table's minimum. */
export function addition(view, spot, chip) {
  return ownBets(view)[spot] ? chip : Math.max(chip, view.rules.min_bet);
}

/** Whether the table would accept this chip on this circle. */
export function takes(view, spot, chip) {
  return (ownBets(view)[spot] ?? 0) + addition(view, spot, chip) <= (view.you.largest_bets[spot] ?? 0);
}

export class Wagers {
  #earlier = [];
  #round;

  constructor(connection) {
    this.connection = connection;
  }

  /** Whether the player has bets on the felt, or on their way to it. */
  anyDown(view) {
    return ownSpots(view).length > 0 || this.connection.pending.some((type) => STAKING.includes(type));
  }

  canUndo(view) {
    const bets = this.#round === view.round && this.#earlier.at(-1);
    return Boolean(bets) && Object.entries(bets).every(([spot, bet]) => bet <= view.you.largest_bets[spot]);
  }

  /** Adds a chip to `spot`, or else to the player's first circle. `seen` is the view that they acted on. */
  add(seen, chip, spot) {
    this.#change("bet", seen, (view) => {
      const [bets, circle] = [ownBets(view), spot ?? openCircles(view)[0] ?? 1];
      return { bets: { ...bets, [circle]: (bets[circle] ?? 0) + addition(view, circle, chip) } };
    });
  }

  rebet(seen) {
    this.#change("rebet", seen, () => ({}));
  }

  /** Doubles each of the player's bets. With none down, it doubles those of the last round. */
  twice(seen) {
    this.#change("bet", seen, (view) => {
      const bets = Object.entries(ownBets(view)).map(([spot, bet]) => [spot, bet * 2]);
      return { bets: bets.length ? Object.fromEntries(bets) : seen.you.doubled_bets };
    });
  }

  clear(seen) {
    this.#change("bet", seen, () => ({ bets: {} }));
  }

  undo(seen) {
    this.connection.send("bet", seen.version, (view) => ({
      bets: this.#earlier.pop() ?? ownBets(view),
      client_seed: clientSeed(view),
    }));
  }

  async #change(type, seen, details) {
    let before;
    const accepted = await this.connection.send(type, seen.version, (view) => {
      if (this.#round !== view.round) [this.#round, this.#earlier] = [view.round, []];
      this.#earlier.push((before = ownBets(view)));
      return { ...details(view), client_seed: clientSeed(view) };
    });
    if (!accepted) this.#earlier = this.#earlier.filter((bets) => bets !== before);
  }
}
