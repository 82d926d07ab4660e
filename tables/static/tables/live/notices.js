// Messages over the felt: refusals, the state of the connection, and the cashier's offer.

import { showWallet } from "../../casino/header.js";
import { byId, data, post } from "../page.js";
import { phrases } from "../words.js";
import { refreshStanding, showStanding } from "./standing.js";

const REFUSAL_SHOWN_MS = 6000;
let timer;
let wallet = data.view.you; // Only changes go to the header, since showing a wallet starts its clock.

/** Without a message, hides the refusal that is showing. */
export function showRefusal(message) {
  Object.assign(byId("refusal"), { textContent: message ?? "", hidden: !message });
  clearTimeout(timer);
  if (message) timer = setTimeout(showRefusal, REFUSAL_SHOWN_MS);
}

export function showLink(state) {
  document.body.dataset.link = state;
  for (const notice of document.querySelectorAll(".notice[data-link]")) notice.hidden = notice.dataset.link !== state;
}

/** Updates the header's balance, and says what stops a player who cannot bet. */
export function showFunds(view) {
  const { you } = view;
  if (you.balance !== wallet.balance || you.held !== wallet.held) showWallet((wallet = you));
  showStanding(view);
}

async function topUp({ currentTarget: button }) {
  button.disabled = true;
  try {
    const answer = await (await post("/api/v1/me/top-up")).json();
    if (answer.error) {
      refreshStanding();
      return showRefusal(answer.error.message);
    }
    showWallet(answer);
    byId("cashier").hidden = true;
  } catch {
    showRefusal(phrases.unreachable);
  } finally {
    button.disabled = false;
  }
}

byId("top-up")?.addEventListener("click", topUp);
