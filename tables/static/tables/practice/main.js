// The practice page: shows a hand or a counting question, takes an answer, and says what is right and why.

import { ignoreStrayClicks } from "../double-click.js";
import { FACE_DOWN, cardElement } from "../drawing/card.js";
import { isShortcut } from "../own-keys.js";
import { byId, data, element, spoken } from "../page.js";
import { recall } from "../storage.js";
import { acceptAsWritten } from "../typed-count.js";
import { cardName, fill, phrases, signedPercent } from "../words.js";
import { Drill } from "./drill.js";
import { Stopwatch, keepResult, showResults } from "./results.js";

// A miss in the running count waits for the end of the deck, so that the count is not broken.
const ORDERS = { values: { setSize: 20 }, running: { handsBeforeRetry: Infinity } };
// These keys need Shift on some keyboards, so what they type without it counts too.
const UNSHIFTED = { "=": "+", "à": "0" };

const { course, words } = data;
const drill = new Drill(data.game, data.hands, ORDERS[course?.step]);
const stopwatch = course && new Stopwatch();
const buttons = [...byId("answers").children];

ignoreStrayClicks();
acceptAsWritten(byId("number"));
for (const button of buttons) button.addEventListener("click", () => answer(button.dataset.play));
byId("typed").addEventListener("submit", (event) => {
  event.preventDefault();
  answer(String(byId("number").valueAsNumber));
});
byId("next").addEventListener("click", () => show().focus({ preventScroll: true }));
byId("more").addEventListener("click", startSet);
byId("begin")?.addEventListener("click", startSet);
document.addEventListener("keydown", (event) => {
  if (event.repeat || !isShortcut(event) || recall("keys") === false) return;
  const button = buttons.find((each) => each.dataset.key === (UNSHIFTED[event.key] ?? event.key.toUpperCase()));
  if (button && !button.closest("[hidden]")) button.click();
});
if (course) {
  showResults();
} else {
  drill.startSet();
  show();
}

function startSet() {
  if (!drill.startSet()) return location.reload();
  stopwatch?.reset();
  byId("opening")?.remove();
  show().focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** Shows the next hand, or the score at the end of a set. Returns the element to focus. */
function show() {
  const { hand } = drill;
  showProgress();
  byId("drill").hidden = !hand;
  byId("finish").hidden = Boolean(hand);
  if (course) byId("results").hidden = Boolean(hand);
  if (!hand) {
    byId("score").textContent = fill(words.score, { right: drill.rightFirstTime, all: drill.size });
    return byId("finish");
  }
  byId("kind").textContent = drill.isRetry ? words.again : hand.mistake ? words.own : (data.title ?? words.close);
  byId("dealt").classList.toggle("cards-only", !hand.up);
  byId("total").textContent = hand.total ?? "";
  byId("own-cards").replaceChildren(...hand.cards.map(heldCard), hand.facts ?? "");
  byId("dealer-cards").replaceChildren(...[data.holeCard && FACE_DOWN, hand.up].filter(Boolean).map(heldCard));
  const question = hand.question ?? (hand.choices.includes("pass") ? words.insurance : words.move);
  byId("question").textContent = (drill.isRetry && hand.retry) || question;
  for (const button of buttons) {
    button.hidden = !hand.choices?.includes(button.dataset.play);
    button.disabled = false;
    button.lastElementChild.textContent = "";
    delete button.dataset.mark;
  }
  byId("typed").hidden = Boolean(hand.choices);
  byId("typed").reset();
  byId("entry").disabled = false;
  byId("lesson").replaceChildren();
  byId("next").hidden = true;
  if (!drill.isRetry) stopwatch?.start();
  return byId(hand.choices ? "mat" : "number");
}

function heldCard(code) {
  return element("div", "", cardElement(code));
}

function showProgress() {
  byId("progress").parentElement.hidden = false;
  Object.assign(byId("progress"), { max: drill.size, value: drill.done });
  byId("count").textContent = fill(words.progress, { done: drill.done, all: drill.size });
}

function nameOf(move) {
  return phrases.plays[move] ?? (move > 0 ? `+${move}` : move.replace("-", "−"));
}

function answer(move) {
  const { hand } = drill;
  const right = drill.answer(move);
  stopwatch?.stop();
  if (course && !drill.hand) {
    keepResult({ right: drill.rightFirstTime, asked: drill.size, milliseconds: stopwatch.milliseconds });
  }
  const wrong = course ? words.answer : words.wrong;
  const verdict = element("b", right ? "gain" : "loss", fill(right ? words.right : wrong, { move: nameOf(hand.move) }));
  if (right && course?.step === "values" && drill.hand) {
    // The next card comes at once. The focus stays where it is, so a screen reader is told the card here.
    show();
    byId("lesson").replaceChildren(verdict, " ", spoken(cardName(drill.hand.cards[0])));
    return;
  }
  for (const button of buttons.filter((each) => !each.hidden)) {
    const { play } = button.dataset;
    button.disabled = true;
    if (hand.values) button.lastElementChild.textContent = signedPercent(hand.values[play]);
    if (play === hand.move || play === move) button.dataset.mark = play === hand.move ? "right" : "wrong";
  }
  byId("entry").disabled = true;
  const returns = course ? words.askedAgain : words.returns;
  const note = right ? hand.played && fill(words.played, { move: phrases.plays[hand.played] }) : returns;
  byId("lesson").replaceChildren(verdict, " ", hand.why, " ", element("small", "", note));
  showProgress();
  byId("next").hidden = false;
  byId("next").focus();
}
