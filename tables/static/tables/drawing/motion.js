// Animates cards and chips. The layout is already final when these run, so any of them can be skipped.

import { FACE_DOWN, cardElement } from "./card.js";

const reduced = matchMedia("(prefers-reduced-motion: reduce)");
const EASE = "cubic-bezier(.2, .7, .25, 1)";

export const motionWanted = () => !reduced.matches && !document.hidden;

/** A node's position on the felt, ignoring any animation that is moving it. */
export function place(node, felt) {
  const at = { x: 0, y: 0, width: node.offsetWidth };
  for (let each = node; each && each !== felt; each = each.offsetParent) {
    at.x += each.offsetLeft;
    at.y += each.offsetTop;
  }
  return at;
}

const offset = (from, to) => `${from.x - to.x}px ${from.y - to.y}px`;

export function slide(node, from, to, duration) {
  if (from.x === to.x && from.y === to.y) return;
  node.animate({ translate: [offset(from, to), "0 0"] }, { duration, easing: EASE, composite: "add" });
}

/** Shows the card's back for `delay`, then turns it face up. */
export function turn(card, duration, delay = 0) {
  const back = cardElement(FACE_DOWN).firstChild;
  back.classList.add("cover");
  card.append(back);
  card.animate({ scale: ["1 1", "0.02 1.06", "1 1"] }, { duration, delay });
  const covering = back.animate({ opacity: [1, 1] }, delay + duration / 2);
  covering.onfinish = covering.oncancel = () => back.remove();
}

export function deal(card, from, to, duration) {
  slide(card, from, to, duration);
  card.animate({ rotate: ["-35deg", "0deg"] }, { duration, easing: EASE });
  if (card.dataset.card !== FACE_DOWN) turn(card, duration * 0.5, duration * 0.3);
}

/** Shows a copy of a removed node sliding from `from` to `to` as it fades out. */
export function sweep(node, felt, from, to) {
  const ghost = node.cloneNode(true);
  ghost.classList.add("leaving");
  ghost.ariaHidden = "true";
  delete ghost.dataset.card;
  ghost.dataset.was = node.dataset.card ?? "";
  Object.assign(ghost.style, { left: `${from.x}px`, top: `${from.y}px`, width: `${from.width}px` });
  felt.append(ghost);
  const frames = { translate: ["0 0", offset(to, from)], opacity: [1, 0.8, 0] };
  ghost.animate(frames, { duration: 380, easing: "ease-in" }).onfinish = () => ghost.remove();
}

export function drop(node) {
  node.animate({ translate: ["0 -1em", "0 0"], opacity: [0.5, 1] }, { duration: 160, easing: EASE });
}

export function appear(node, delay = 0) {
  node.animate({ opacity: [0, 1] }, { duration: 180, delay, fill: "backwards" });
}
