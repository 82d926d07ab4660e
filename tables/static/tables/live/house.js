// The parts of the page that only a table outside a room has: the wallet in the header, and the top-up. A room's table
// uses rooms/at-table.js instead, which has the same methods.

import { addToNet, keepUp, leaveFiguresToTable, showWallet } from "../../casino/header.js";
import { byId, data, post } from "../page.js";
import { phrases } from "../words.js";
import { showRefusal } from "./notices.js";
import { tellBalance } from "./parent.js";
import { refreshStanding, showStanding } from "./standing.js";
import { ownSpots } from "./wagers.js";

function heldElsewhere(view) {
  const open = ownSpots(view).filter(({ net }) => net === null);
  const stakes = open.flatMap(({ hands, insurance }) => [insurance ?? 0, ...hands.map(({ stake }) => stake)]);
  return stakes.reduce((rest, stake) => rest - stake, view.you.held);
}

export class House {
  // The wallet last shown. It is shown again only if it changes, since showing it starts the header's clock.
  #wallet = data.view.you;
  #heldElsewhere = heldElsewhere(data.view);

  constructor() {
    leaveFiguresToTable();
    byId("top-up")?.addEventListener("click", topUp);
  }

  /** Called as the cards of a message start to land. */
  dealing() {}

  /** Only a room's table replaces the usual prompt. */
  prompt() {}

  settled(net) {
    addToNet(net);
  }

  /** Updates the header, and says what stops a player who cannot bet. */
  landed(view) {
    const { you } = view;
    if (you.balance !== this.#wallet.balance || you.held !== this.#wallet.held) showWallet((this.#wallet = you));
    if (heldElsewhere(view) > this.#heldElsewhere) keepUp();
    this.#heldElsewhere = heldElsewhere(view);
    tellBalance(you);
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
