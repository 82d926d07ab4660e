// Enables the buttons and circles that the server says are legal, and turns clicks into commands.

import { byId } from "../page.js";
import { chips } from "../words.js";
import { Rack } from "./rack.js";
import { STAKING, Wagers, addition, openCircles, ownSpots, takes } from "./wagers.js";

// The group of buttons that is shown in each phase. Any other phase shows the betting buttons.
const GROUPS = { insurance: "answers", playing: "moves" };

export class Controls {
  #view;
  #frozen = false;
  #focused = null;

  constructor(connection, circles, acted) {
    Object.assign(this, { connection, circles, acted });
    this.wagers = new Wagers(connection);
    this.rack = new Rack(byId("rack"), () => this.#refresh());
    this.buttons = Object.fromEntries([...document.querySelectorAll("[data-play]")].map((b) => [b.dataset.play, b]));
    const { bet, rebet, twice, repeat, ...decisions } = this.buttons;
    this.#on(bet, () => this.wagers.add(this.#view, this.rack.chosen));
    this.#on(rebet, () => this.wagers.rebet(this.#view));
    this.#on(twice, () => this.wagers.twice(this.#view));
    this.#on(repeat, () => {
      this.wagers.rebet(this.#view);
      this.#send("deal");
    });
    this.#on(byId("undo"), () => this.wagers.undo(this.#view));
    this.#on(byId("clear"), () => this.wagers.clear(this.#view));
    for (const circle of circles) {
      this.#on(circle, () => this.wagers.add(this.#view, this.rack.chosen, Number(circle.dataset.spot)));
    }
    for (const [play, button] of Object.entries(decisions)) this.#on(button, () => this.#send(play));
  }

  /** `frozen` disables everything: while cards are still landing, or once the player may no longer play here. */
  show(view, frozen) {
    [this.#view, this.#frozen] = [view, frozen];
    this.#refresh();
  }

  dealOrRepeat() {
    const { deal, repeat } = this.buttons;
    (deal.disabled ? repeat : deal).click();
  }

  #on(button, action) {
    button.addEventListener("click", () => {
      this.#focused = document.activeElement === button ? button : null;
      action();
      this.acted();
      this.#refresh();
    });
  }

  #send(play) {
    this.connection.send(play, this.#view.version);
  }

  #refresh() {
    const view = this.#view;
    const { pending } = this.connection;
    const waiting = this.#frozen || pending.some((type) => !STAKING.includes(type));
    const legal = new Set(waiting ? [] : view.you.legal);
    if (pending.length && !waiting) legal.add("deal"); // It is queued behind the unanswered bet.
    this.rack.show(view);
    const mayBet = legal.has("bet");
    const takesChip = (spot) => mayBet && takes(view, spot, this.rack.chosen);
    const [first] = openCircles(view);
    const prices = { ...view.you.prices, bet: addition(view, first, this.rack.chosen) };
    const down = this.wagers.anyDown(view);
    prices.repeat = prices.rebet;
    prices.twice = Object.values(view.you.doubled_bets).reduce((sum, bet) => sum + bet, 0);
    for (const { bet } of ownSpots(view)) prices.twice -= bet;
    if (legal.has("rebet") && !down) legal.add("repeat");
    if (mayBet && prices.twice > 0) legal.add("twice");
    if (!takesChip(first)) legal.delete("bet");
    for (const [play, button] of Object.entries(this.buttons)) {
      button.disabled = !legal.has(play);
      button.querySelector(".price").textContent = legal.has(play) && prices[play] ? chips(prices[play]) : "";
    }
    this.buttons.surrender.hidden = !view.rules.surrender;
    for (const circle of this.circles) circle.disabled = !takesChip(circle.dataset.spot);
    byId("undo").disabled = !(mayBet && this.wagers.canUndo(view));
    byId("clear").disabled = !(mayBet && ownSpots(view).length);
    byId("dock").dataset.group = GROUPS[view.phase] ?? "betting";
    // Deal and Repeat share a place. Repeat is shown while there is a last bet and no new one.
    byId("dock").dataset.go = view.you.legal.includes("rebet") && !down ? "repeat" : "deal";
    this.#keepFocus(legal);
  }

  /** Disabling a button takes its focus away. This gives the focus back, or moves it to Stand or Pass. */
  #keepFocus(legal) {
    const { activeElement, body } = document;
    if (!this.#focused || !legal.size || !(activeElement === body || activeElement.disabled)) return;
    // The focus never moves to a button that stakes chips, which a stray Enter would then spend.
    const next = ["stand", "pass"].find((play) => legal.has(play));
    const target = this.#focused.disabled ? this.buttons[next] : this.#focused;
    (target ?? byId("rack").querySelector(":checked")).focus();
  }
}
