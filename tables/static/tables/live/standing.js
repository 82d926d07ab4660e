// Tells a player who cannot bet why not, and until when, or offers them the cashier's top-up.

import { byId, getJson } from "../page.js";
import { tellOutOfChips } from "./parent.js";

const SOONEST_CHECK_MS = 5000;
const LATEST_CHECK_MS = 600_000;
let question = null; // What the server was last asked about. Null while the player can bet.
let stop = null;
let needsChips = false;
let lastVersion;
let timer;

/** Asks the server only when the player cannot bet, so that normal play costs no request. */
export function showStanding({ you, rules, phase, version }) {
  // A break changes nothing in an empty wallet's view. The only sign of it is that the same view comes again.
  const mayBeStopped = needsChips && version === lastVersion;
  lastVersion = version;
  const isStuck = phase === "betting" ? !you.legal.includes("bet") : !you.held && you.balance < rules.min_bet;
  if (!isStuck) {
    if (you.held || you.legal.length) forget();
  } else if (question?.balance !== you.balance || question.held !== you.held || question.stake !== rules.min_bet) {
    question = { balance: you.balance, held: you.held, stake: rules.min_bet };
    refreshStanding();
  } else if (mayBeStopped) {
    refreshStanding();
  }
}

function forget() {
  question = stop = null;
  needsChips = false;
  clearTimeout(timer);
  byId("stopped").hidden = byId("cashier").hidden = byId("way-out").hidden = true;
}

export async function refreshStanding() {
  const asked = question;
  if (!asked) return;
  const standing = await getJson(`/api/v1/me/standing?stake=${asked.stake}`).catch(() => null);
  if (asked !== question) return;
  if (!standing) return checkAgain(0);
  // No event marks the end of a break or of a day, so only a reload enables the buttons again.
  if (stop && !standing.stake) return location.reload();
  stop = [standing.stake, standing.top_up].find((refusal) => refusal?.reason);
  if (stop && byId("stopped").textContent !== stop.message) byId("stopped").textContent = stop.message;
  byId("stopped").hidden = !stop;
  byId("cashier").hidden = Boolean(standing.top_up);
  // Nobody is sent to fetch more chips during a break or a suspension.
  needsChips = !asked.held && standing.stake?.code === "insufficient_funds";
  byId("way-out").hidden = !(needsChips && byId("way-out").firstElementChild);
  if (needsChips && !asked.told) tellOutOfChips(asked.balance, asked.stake);
  asked.told = needsChips;
  if (stop?.until) checkAgain(Date.parse(stop.until) - Date.now());
}

function checkAgain(delay) {
  clearTimeout(timer);
  timer = setTimeout(refreshStanding, Math.min(Math.max(delay, SOONEST_CHECK_MS), LATEST_CHECK_MS));
}
