// The live table's entry point, which connects the socket, the pacer, the drawing and the controls.

import "../awake.js";
import { Drawing } from "../drawing/drawing.js";
import { byId, copy, data } from "../page.js";
import { forgetOldRounds, witness } from "../proof/witness.js";
import { delayReloadWhile, inMidHand } from "../upgrade.js";
import { announce, announceEvent } from "./announcer.js";
import { Connection } from "./connection.js";
import { Controls } from "./controls.js";
import { Count } from "./count.js";
import { offerFastPlay } from "./fast-play.js";
import { Guard } from "./guard.js";
import { Hint } from "./hint.js";
import { House } from "./house.js";
import { listenToKeys } from "./keys.js";
import { LastRound } from "./last-round.js";
import { showLink, showRefusal } from "./notices.js";
import { Pacer } from "./pacer.js";
import { showReasons } from "./reasons.js";
import { Results } from "./results.js";
import { sound } from "./sounds.js";
import { Status, askedSpot } from "./status.js";

const CHIPS_TRAVEL_MS = 200;
const { player } = data.view.you;
let landed = data.view; // The last view whose cards have all arrived.
let shutOut = false;
const stops = { voided: false, suspended: false };

// A room's scripts are loaded only at its tables.
const { AtTable } = data.room ? await import("../rooms/at-table.js") : {};
const venue = AtTable ? new AtTable(data.room, landed, () => pacer.busy || ask()) : new House();
const drawing = new Drawing(byId("felt"), { player, isViewer: true, interactive: true });
const status = new Status((view) => venue.prompt(view));
const guard = new Guard(landed, () => pacer.busy || ask());
const hint = new Hint();
const count = data.count && new Count(landed);
const results = new Results();
const lastRound = new LastRound(data.last, player, () => pacer.busy || draw(landed));
const pacer = new Pacer(landed, ({ frame, event, pause }) => (event ? play(event, frame, pause) : land(frame)));
const connection = new Connection(landed, {
  update,
  reset(view) {
    pacer.hurry();
    lastRound.missedEvents();
    if (view.version !== landed.version) lastRound.fetchAutomatic(view);
    results.load();
    update([], view);
  },
  // A stale command answered a decision that was already made, so it needs no message.
  refused: ({ code, message }) => code === "stale" || showRefusal(message),
  link(state) {
    showLink(state);
    shutOut = state === "signed-out" || state === "suspended";
    showReasons(landed, Object.assign(stops, { suspended: state === "suspended" }));
    controls.show(landed, shutOut || pacer.busy || guard.holding);
  },
});

lastRound.learn(data.automatic, landed);
draw(landed);
const controls = new Controls(connection, drawing.seats.map((seat) => seat.circle), () => showRefusal(null));
offerFastPlay(pacer);
listenToKeys({ controls, pacer });
byId("invite")?.addEventListener("click", () => copy(location.origin + location.pathname, byId("invite")));
forgetOldRounds();
delayReloadWhile(() => inMidHand(landed) || pacer.busy || connection.pending.length);
update([], landed);

function update(events, view) {
  witness(view);
  status.setClock(view);
  pacer.add(events, view);
}

function draw(frame, options) {
  const past = lastRound.show(frame);
  // A paid round's chips are back with their players, so they are taken off the felt.
  const cleared = !frame.ending && past?.round === frame.round ? { ...frame, spots: [] } : frame;
  drawing.show(cleared, { past, ...options });
  if (frame === landed) showReasons(frame, Object.assign(stops, { voided: past?.ending === "voided" }));
}

function play(event, frame, pause) {
  lastRound.hear(event, frame);
  announceEvent(event, frame, player);
  hint.hear(event, player);
  if (event.amount && event.why !== "replaced") sound("chip");
  if (event.type === "round_settled") tellResult(frame);
  if (event.type === "round_voided") results.load();
  if (!pause) return;
  venue.dealing();
  if (event.card || event.type === "hole_dealt") sound("card");
  draw(frame, { travel: Math.max(pause, CHIPS_TRAVEL_MS) });
  count?.dealing(frame);
  if (!frame.turn || frame.turn.player === player) status.show(null);
  if (frame.phase !== "insurance" || event.player === player) hint.show(null);
  controls.show(landed, true);
}

function tellResult(frame) {
  const own = frame.spots.filter((spot) => spot.player === player);
  const net = own.reduce((sum, spot) => sum + spot.net, 0);
  venue.settled(net);
  if (own.length) results.add(`${frame.table}-${frame.round}`, net);
  draw(frame, { travel: CHIPS_TRAVEL_MS });
  if (drawing.result.hidden) return;
  announce(drawing.result.textContent);
  if (drawing.result.dataset.sign > 0) sound("win");
}

/** Shows the prompt and enables the buttons, unless the guard against double taps is still holding them. */
function ask() {
  status.show(guard.holding ? null : landed);
  hint.show(shutOut ? null : landed);
  controls.show(landed, shutOut || guard.holding);
}

function land(view) {
  const turnCame = view.shared && view.turn?.player === player && landed.turn?.player !== player;
  landed = view;
  draw(view, { asked: askedSpot(view), travel: CHIPS_TRAVEL_MS });
  count?.landed(view);
  guard.shown(view);
  ask();
  venue.landed(view);
  byId("rules").href = `/games/${view.game}`;
  if (turnCame) sound("turn");
  lastRound.catchUp(view);
}
