// The replay's entry point. It draws the server's frames, with buttons and keys to move through them.

import { Drawing } from "../drawing/drawing.js";
import { isShortcut } from "../own-keys.js";
import { byId, copy, data } from "../page.js";
import { fill, phrases } from "../words.js";
import "./actions.js";
import { Coach } from "./coach.js";
import { Playback } from "./playback.js";

const TRAVEL_MS = 260;
const URL_SETTLES_MS = 120;
const { steps } = data;
const links = [...byId("events").querySelectorAll("a")];
const drawing = new Drawing(byId("felt"), { player: data.player, isViewer: data.seated });
const playback = new Playback(steps, stepInUrl(), () => byId("speed").value, show);
const coach = new Coach();
const moves = {
  first: () => playback.go(0),
  back: () => playback.go(playback.index - 1),
  forward: () => playback.go(playback.index + 1),
  last: () => playback.go(playback.last),
};
let urlTimer;
let clicked = false; // Whether the focus was last moved by a pointer, and not by Tab.

function stepInUrl() {
  const step = Number.parseInt(new URLSearchParams(location.search).get("step"), 10);
  return step >= 0 && step < steps.length ? step : steps.length - 1;
}

function urlOf(step) {
  const url = new URL(location);
  url.searchParams.set("step", step);
  return url;
}

function show(stepped) {
  const { index, last, running } = playback;
  drawing.show({ ...data.constant, ...steps[index].frame }, { travel: stepped ? TRAVEL_MS : 0 });
  coach.show(index);
  byId("caption").textContent = steps[index].sentence;
  byId("counter").textContent = `${index} / ${last}`;
  Object.assign(byId("scrubber"), { value: index, ariaValueText: fill(phrases.step, { step: index, last }) });
  byId("run").ariaLabel = byId("run").title = running ? phrases.pause : phrases.play;
  byId("run").querySelector("use").setAttribute("href", running ? "#icon-pause" : "#icon-play");
  for (const link of links) Object.assign(link, { ariaCurrent: null, tabIndex: -1 });
  Object.assign(links[index], { ariaCurrent: "step", tabIndex: 0 });
  if (links.includes(document.activeElement)) links[index].focus({ preventScroll: true });
  centreStep();
  // The address is updated after a pause, since Safari throws if dragging the slider changes it too often.
  clearTimeout(urlTimer);
  urlTimer = setTimeout(() => history.replaceState(null, "", urlOf(index)), URL_SETTLES_MS);
}

/** Scrolls the list and not the page, so that on a phone the felt stays in sight. */
function centreStep() {
  const [list, link] = [byId("events"), links[playback.index]];
  list.scrollTop = link.offsetTop - (list.clientHeight - link.offsetHeight) / 2;
}

function toDecision(direction) {
  const beyond = [...steps.keys()].filter((step) => steps[step].decision && (step - playback.index) * direction > 0);
  if (beyond.length) playback.go(beyond.at(direction > 0 ? 0 : -1));
}

const press = (selector) => () => document.querySelector(selector)?.click();
const KEYS = {
  home: moves.first,
  end: moves.last,
  arrowleft: moves.back,
  arrowright: moves.forward,
  arrowup: () => toDecision(-1),
  arrowdown: () => toDecision(1),
  " ": () => playback.toggle(),
  p: press("[rel=prev]"),
  n: press("[rel=next]"),
  v: press("#verify"),
  t: press("#to-table"),
};

document.addEventListener("pointerdown", () => (clicked = true));
document.addEventListener("keydown", (event) => {
  if (event.key === "Tab") clicked = false;
  const action = KEYS[event.key.toLowerCase()];
  if (!action || !isShortcut(event, clicked)) return;
  event.preventDefault();
  action();
});
for (const button of document.querySelectorAll("[data-go]")) button.addEventListener("click", moves[button.dataset.go]);
links.forEach((link, step) => {
  link.href = urlOf(step);
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    playback.go(step);
  });
});
byId("run").addEventListener("click", () => playback.toggle());
byId("speed").addEventListener("change", () => playback.running && playback.resume());
byId("scrubber").addEventListener("input", ({ target }) => playback.go(Number(target.value)));
byId("copy-id").addEventListener("click", ({ currentTarget }) => copy(data.id, currentTarget));
// The list shrinks when Verify's findings or a share link appear, which could hide the current step.
new ResizeObserver(centreStep).observe(byId("events"));
show(false);
// The coach's marks make some lines wrap, so the list is scrolled to the current step again.
if (data.seated) coach.load(links, () => show(false));
