// What goes with one of the house's tables: the wallet in the header, and the cashier's offer.
// At a room's table, rooms/at-table.js takes its place.

import { addToNet, showWallet } from "../../casino/header.js";
import { byId, data, post } from "../page.js";
import { phrases } from "../words.js";
import { showRefusal } from "./notices.js";
import { refreshStanding, showStanding } from "./standing.js";

export class House {
  #wallet = data.view.you; // Only changes go to the header, since showing a wallet starts its clock.

  constructor() {
    byId("top-up")?.addEventListener("click", topUp);
  }

  /** Called as the cards of a message start to land. */
  dealing() {}

  /** The house has no prompts of its own. */
  prompt() {}

  settled(net) {
    addToNet(net);
  }

  /** Updates the header's balance, and says what stops a player who cannot bet. */
  landed(view) {
    const { you } = view;
    if (you.balance !== this.#wallet.balance || you.held !== this.#wallet.held) showWallet((this.#wallet = you));
    showStanding(view);
  }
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
