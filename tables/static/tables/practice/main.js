// The practice page: shows a hand, takes an answer, and says what the chart does and why.

import { FACE_DOWN, cardElement } from "../drawing/card.js";
import { isShortcut } from "../own-keys.js";
import { byId, data, element } from "../page.js";
import { recall } from "../storage.js";
import { fill, phrases, signedPercent } from "../words.js";
import { Drill } from "./drill.js";

const { words } = data;
const drill = new Drill(data.game, data.hands);
const buttons = [...byId("answers").children];

for (const button of buttons) button.addEventListener("click", () => answer(button.dataset.play));
byId("next").addEventListener("click", () => show().focus({ preventScroll: true }));
byId("more").addEventListener("click", () => (drill.startSet() ? show().focus() : location.reload()));
document.addEventListener("keydown", (event) => {
  if (event.repeat || !isShortcut(event) || recall("keys") === false) return;
  const button = buttons.find((each) => each.dataset.key === event.key.toUpperCase());
  if (button && !button.closest("[hidden]")) button.click();
});
drill.startSet();
show();

/** Shows the next hand, or the score at the end of a set. Returns the element to focus. */
function show() {
  const { hand } = drill;
  showProgress();
  byId("drill").hidden = !hand;
  byId("finish").hidden = Boolean(hand);
  if (!hand) {
    byId("score").textContent = fill(words.score, { right: drill.rightFirstTime, all: drill.size });
    return byId("finish");
  }
  byId("kind").textContent = drill.isRetry ? words.again : hand.mistake ? words.own : words.close;
  byId("total").textContent = hand.total;
  byId("own-cards").replaceChildren(...hand.cards.map(heldCard));
  byId("dealer-cards").replaceChildren(...[data.holeCard && FACE_DOWN, hand.up].filter(Boolean).map(heldCard));
  byId("question").textContent = "pass" in hand.values ? words.insurance : words.move;
  for (const button of buttons) {
    button.hidden = !(button.dataset.play in hand.values);
    button.disabled = false;
    button.lastElementChild.textContent = "";
    delete button.dataset.mark;
  }
  byId("lesson").replaceChildren();
  byId("next").hidden = true;
  return byId("mat");
}

function heldCard(code) {
  return element("div", "", cardElement(code));
}

function showProgress() {
  Object.assign(byId("progress"), { max: drill.size, value: drill.done });
  byId("count").textContent = fill(words.progress, { done: drill.done, all: drill.size });
}

function answer(move) {
  const { hand } = drill;
  const right = drill.answer(move);
  for (const button of buttons.filter((each) => !each.hidden)) {
    const { play } = button.dataset;
    button.disabled = true;
    button.lastElementChild.textContent = signedPercent(hand.values[play]);
    if (play === hand.move || play === move) button.dataset.mark = play === hand.move ? "right" : "wrong";
  }
  const verdict = fill(right ? words.right : words.wrong, { move: phrases.plays[hand.move] });
  const note = right ? hand.played && fill(words.played, { move: phrases.plays[hand.played] }) : words.returns;
  const parts = [element("b", right ? "gain" : "loss", verdict), " ", hand.why, " ", element("small", "", note)];
  byId("lesson").replaceChildren(...parts);
  showProgress();
  byId("next").hidden = false;
  byId("next").focus();
}
