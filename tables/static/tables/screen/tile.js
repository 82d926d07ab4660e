// One table on the television, followed live by someone who takes no part in it.

import { Drawing } from "../drawing/drawing.js";
import { Connection } from "../live/connection.js";
import { Pacer } from "../live/pacer.js";
import { delayReloadWhile, inMidHand } from "../upgrade.js";

const CHIPS_TRAVEL_MS = 200;
const BETWEEN_ROUNDS = ["betting", "shuffling", "paused"];

/** `last` is the frame at which the table's last round ended, if it has played one. */
export function followTable(tile, { view, last }, watch) {
  const drawing = new Drawing(tile.querySelector(".felt"));

  function draw(frame, travel) {
    const justEnded = last?.round === frame.round;
    // The cards of a round stay in sight until the next deal.
    const inSight = justEnded || (last?.round === frame.round - 1 && BETWEEN_ROUNDS.includes(frame.phase));
    // A paid round's chips are back with their players, so they are taken off the felt.
    const cleared = justEnded && !frame.ending ? { ...frame, spots: [] } : frame;
    drawing.show(cleared, { past: inSight ? last : null, travel });
    tile.dataset.phase = frame.ending ? "ended" : frame.phase;
    tile.querySelector(".waits").hidden = !(frame.seating.waiting && frame.seating.rounds_left);
  }

  const pacer = new Pacer(view, ({ frame, event, pause }) => {
    if (frame.ending) last = frame;
    if (pause || !event) draw(frame, Math.max(pause, CHIPS_TRAVEL_MS));
  });

  function update(events, latest) {
    runClock(tile.querySelector(".time-left"), latest);
    pacer.add(events, latest);
  }

  draw(view, 0);
  const connection = new Connection(view, {
    update,
    reset(latest) {
      pacer.hurry();
      update([], latest);
    },
    link: (state) => tile.classList.toggle("offline", state !== "online"),
  }, watch);
  delayReloadWhile(() => inMidHand(connection.view) || pacer.busy);
}

/** Shrinks a bar as the time to bet or to move runs out. */
function runClock(bar, { seconds_left: seconds, phase, rules }) {
  for (const running of bar.getAnimations()) running.cancel();
  if (seconds === null || phase === "shuffling") return;
  const share = Math.min(seconds / (phase === "betting" ? rules.bet_seconds : rules.turn_seconds), 1);
  bar.animate({ scale: [`${share} 1`, "0 1"] }, seconds * 1000);
}
