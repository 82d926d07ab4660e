// Where a player stands at a room's table, in one word, and the prompt that goes with it.

import { ownSpots } from "../live/wagers.js";
import { chips, fill, phrases } from "../words.js";

const words = phrases.rooms;
const DEALT = ["insurance", "playing"];

/** Returns a `data-situation` of parts/room_notices.html, or null if no notice is needed. */
export function situationOf(room, view) {
  const { phase, seating, you } = view;
  if (DEALT.includes(phase)) return null;
  if (room.status === "ended") return "over";
  if (room.paused) return "paused";
  if (room.table && room.table !== view.table) return "elsewhere";
  if (isOut(view)) return "out";
  if (seating.waiting && othersPlay(room, view)) return seating.rounds_left ? "waiting" : "finished";
  return seating.rounds_left === 1 && you.legal.includes("bet") && !ownSpots(view).length ? "last" : null;
}

/** Whether the table is waiting for other tables. The short wait after a member goes out gets no notice. */
const othersPlay = (room, { seating }) => seating.rounds_left <= 1 && room.tables.length > 1;
const isSeated = ({ reserved, you }) => reserved.some(({ player }) => player === you.player);
const isOut = (view) => isSeated(view) && view.you.balance < view.rules.min_bet && !ownSpots(view).some(({ net }) => net === null);

/** Returns null where the table's usual prompt is right. */
export function promptFor(situation, view) {
  const { phase, seating, rules, you } = view;
  if (situation === "finished") return words.prompts.waiting;
  if (situation in words.prompts) return words.prompts[situation];
  // The room is about to release or close this table, so no prompt is shown meanwhile.
  if (seating.waiting || view.closed) return DEALT.includes(phase) ? null : "";
  if (phase !== "betting" || ownSpots(view).length) return null;
  if (!isSeated(view)) return words.prompts.elsewhere;
  if (!you.legal.includes("bet")) return null;
  return seating.rounds_left === null ? words.placeBet : fill(words.betOrBeStaked, { amount: chips(rules.min_bet) });
}
