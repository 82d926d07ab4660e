// One table on the television, followed live by someone who takes no part in it.

import { Drawing } from "../drawing/drawing.js";
import { Connection } from "../live/connection.js";
import { Pacer } from "../live/pacer.js";

const CHIPS_TRAVEL_MS = 200;
const BETWEEN_ROUNDS = ["betting", "shuffling", "paused"];

/** `last` is the frame at which the table's last round ended, if it has played one. */
export function followTable(tile, { view, last }) {
  const drawing = new Drawing(tile.querySelector(".felt"));

  function draw(frame, travel) {
    const justEnded = last?.round === frame.round;
    // The cards of a round stay in sight until the next deal.
    const inSight = justEnded || (last?.round === frame.round - 1 && BETWEEN_ROUNDS.includes(frame.phase));
    // A paid round's chips are back with their players, so they are taken off the felt.
    const cleared = justEnded && !frame.ending ? { ...frame, spots: [] } : frame;
    drawing.show(cleared, { past: inSight ? last : null, travel });
  }

  const pacer = new Pacer(view, ({ frame, event, pause }) => {
    if (frame.ending) last = frame;
    if (pause || !event) draw(frame, Math.max(pause, CHIPS_TRAVEL_MS));
  });
  draw(view, 0);
  new Connection(view, {
    update: (events, latest) => pacer.add(events, latest),
    reset(latest) {
      pacer.hurry();
      pacer.add([], latest);
    },
    link: (state) => tile.classList.toggle("offline", state !== "online"),
  });
}
