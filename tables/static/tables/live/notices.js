// Messages over the felt: refusals, the state of the connection, and the cashier's offer.

import { showWallet } from "../../casino/header.js";
import { byId, post } from "../page.js";
import { phrases } from "../words.js";

const REFUSAL_SHOWN_MS = 6000;
let timer;

/** With no message, takes the last one down. */
export function showRefusal(message) {
  Object.assign(byId("refusal"), { textContent: message ?? "", hidden: !message });
  clearTimeout(timer);
  if (message) timer = setTimeout(showRefusal, REFUSAL_SHOWN_MS);
}

export function showLink(state) {
  document.body.dataset.link = state;
  for (const notice of document.querySelectorAll(".notice[data-link]")) notice.hidden = notice.dataset.link !== state;
}

/** The new balance reaches the table by the socket. */
async function topUp() {
  try {
    const answer = await (await post("/api/v1/me/top-up")).json();
    if (answer.error) showRefusal(answer.error.message);
    else showWallet(answer, { fromCashier: true });
  } catch {
    showRefusal(phrases.unreachable);
  }
}

byId("top-up").addEventListener("click", topUp);
