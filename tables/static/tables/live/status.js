// Shows what the table is waiting for, and the countdown.

import { byId } from "../page.js";
import { fill, phrases, playerName, totalText } from "../words.js";
import { announce } from "./announcer.js";
import { openCircles, ownSpots } from "./wagers.js";

const HURRY_SECONDS = 5;
const PRIVATE_CLOCK_SHOWN_SECONDS = 60;
const title = document.title;

export function askedSpot(view) {
  return view.you.legal.includes("pass") ? ownSpots(view).find((spot) => spot.insurance === null).spot : null;
}

function bettingPrompt(view) {
  if (ownSpots(view).length) return view.you.legal.includes("deal") ? phrases.dealWhenReady : phrases.waitingForOthers;
  if (view.you.legal.includes("bet")) return phrases.placeBets;
  if (!openCircles(view).length) return phrases.tableFull;
  return view.you.balance < view.rules.min_bet ? phrases.outOfChips : phrases.cannotStake;
}

function prompt(view) {
  const { phase, turn } = view;
  if (phase === "betting") return bettingPrompt(view);
  if (phase === "insurance") {
    return askedSpot(view) ? fill(phrases.insureSpot, { spot: askedSpot(view) }) : phrases.waitingForOthers;
  }
  if (!turn) return phrases[view.closed ? "closed" : phase] ?? "";
  const spot = view.spots.find((each) => each.spot === turn.spot);
  if (turn.player !== view.you.player) return fill(phrases.theirTurn, { name: playerName(spot) });
  const { total, soft } = spot.hands[turn.hand];
  const dealer = view.dealer_soft ? phrases.anAce : view.dealer_total;
  return fill(phrases.yourTurn, { total: totalText(total, soft), dealer });
}

export class Status {
  #clock = null;
  #said;

  /** `ownPrompt(view)` may give a prompt to show in place of the usual one. */
  constructor(ownPrompt) {
    this.ownPrompt = ownPrompt;
    setInterval(() => this.#tick(), 200);
  }

  /** Call this as soon as a view arrives, since the server's clock does not wait for the animation. */
  setClock(view) {
    const { seconds_left: seconds, shared, phase, rules } = view;
    const shown = seconds !== null && phase !== "shuffling";
    const whole = !shared ? PRIVATE_CLOCK_SHOWN_SECONDS : phase === "betting" ? rules.bet_seconds : rules.turn_seconds;
    const mine = view.you.legal.length > 0;
    this.#clock = shown ? { ends: performance.now() + seconds * 1000, whole, mine } : null;
    this.#tick();
  }

  /** Shows the prompt. `view` is null while cards are landing, which clears it. */
  show(view) {
    const text = view ? (this.ownPrompt(view) ?? prompt(view)) : "";
    const deciding = Boolean(view?.you.legal.some((play) => play === "stand" || play === "pass"));
    byId("prompt").textContent = text;
    byId("prompt").classList.toggle("urgent", deciding);
    document.title = deciding && view.shared ? `● ${text}` : title;
    const said = JSON.stringify([text, view?.turn]);
    if (view && said !== this.#said) announce(text);
    if (view) this.#said = said;
  }

  #tick() {
    const [node, clock] = [byId("countdown"), this.#clock];
    const left = clock && Math.max(clock.ends - performance.now(), 0) / 1000;
    // Only what has changed is written, since any write makes the browser draw a new frame.
    if (node.toggleAttribute("hidden", !clock || left > clock.whole)) return;
    const text = fill(phrases.seconds, { seconds: Math.ceil(left) });
    if (node.textContent !== text) node.textContent = text;
    node.style.setProperty("--left", (left / clock.whole).toFixed(2));
    const hurry = left <= HURRY_SECONDS;
    if (hurry && clock.mine && !node.classList.contains("hurry")) announce(phrases.hurry);
    node.classList.toggle("hurry", hurry);
  }
}
