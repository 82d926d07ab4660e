// Works out a round's cards again in the player's browser, by the method in docs/formats/draw.md.

import { hmacSha256, sha256 } from "./sha256.js";

export const CARDS = [..."SHDC"].flatMap((suit) => [..."A23456789TJQK"].map((rank) => rank + suit));

export const bytes = (hex) => Uint8Array.from(hex.match(/../g), (pair) => Number.parseInt(pair, 16));
export const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
const laidOut = (shoe) => CARDS.flatMap((card, position) => Array(Math.max(shoe[position], 0)).fill(card));

export const fullShoe = (decks) => CARDS.map(() => decks);

export function shoeLess(shoe, cards) {
  return CARDS.map((card, position) => shoe[position] - cards.filter((each) => each === card).length);
}

export const commitmentOf = (seed) => hex(sha256(bytes(seed)));

/** The first `count` cards of a round, in the order drawn. */
export function draw({ seed, table, round, clientSeeds, shoe, decks }, count) {
  const cards = [];
  let left = laidOut(shoe);
  while (cards.length < count) {
    if (!left.length) left = laidOut(shoeLess(fullShoe(decks), cards));
    const message = new TextEncoder().encode(`${table}:${round}:${clientSeeds.join(",")}:${cards.length}`);
    const number = BigInt(`0x${hex(hmacSha256(bytes(seed), message))}`);
    cards.push(...left.splice(Number(number % BigInt(left.length)), 1));
  }
  return cards;
}
