// Shows the reasons that operators gave for a pause, a void, a limit or a suspension.

import { byId, element, getJson } from "../page.js";

let asked = null;

/** Asks the server only while something stops play, so that normal play costs no request. */
export async function showReasons({ table, version, round, phase, you }, { voided, suspended }) {
  const isStuck = phase === "betting" && !you.legal.includes("bet");
  const causes = [phase === "paused" && version, voided && round, isStuck, suspended];
  const question = causes.some(Boolean) ? causes.join() : null;
  if (question === asked) return;
  asked = question;
  const reasons = question ? await getJson(`/tables/${table}/reasons`).catch(() => null) : [];
  if (question !== asked) return;
  if (!reasons) asked = undefined; // The next view asks again.
  byId("reasons").replaceChildren(...(reasons ?? []).map((reason) => element("span", "", reason)));
  byId("reasons").hidden = !reasons?.length;
}
