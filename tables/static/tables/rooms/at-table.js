// The parts of the page that only a room's table has: the stack, the standings, and the move to the podium.

import { byId } from "../page.js";
import { chips } from "../words.js";
import { followRoom } from "./follow.js";
import { tellNewHost } from "./new-host.js";
import { Panel } from "./panel.js";
import { promptFor, situationOf } from "./situation.js";

const LAST_HAND_SHOWN_MS = 5000;

export class AtTable {
  #room;
  #view;
  #dealing = false;
  #removed = false;
  #situation = null;
  #leaving;

  /** `changed` is called when the prompt may have changed. */
  constructor(room, view, changed) {
    [this.#room, this.#view] = [room, view];
    const news = () => {
      // While cards are landing, the standings would give the result away.
      if (this.#dealing) return;
      this.#show();
      changed();
    };
    const { react } = followRoom(room.id, {
      onRoom: (latest) => {
        this.#room = latest;
        news();
      },
      onLink: (state) => {
        this.#removed = state === "gone";
        byId("stale-standings").hidden = state !== "offline";
        news();
      },
      onReaction: (sent) => this.panel.reactions.show(sent),
    });
    this.panel = new Panel(view.you.player, react);
    document.addEventListener("visibilitychange", () => this.#leaveIfOver());
    this.#show();
  }

  dealing() {
    this.#dealing = true;
    this.#leaveIfOver();
  }

  /** A room's chips do not count towards the player's net result in the header. */
  settled() {}

  landed(view) {
    const isAsked = ({ you }) => you.legal.includes("stand") || you.legal.includes("pass");
    if (isAsked(view) && !isAsked(this.#view)) this.panel.close();
    [this.#view, this.#dealing] = [view, false];
    this.#show();
  }

  prompt(view) {
    return promptFor(this.#situation, view);
  }

  #show() {
    const [room, view] = [this.#room, this.#view];
    const own = room.standings.find(({ player }) => player === view.you.player);
    const { rounds_left: left } = view.seating;
    this.panel.show({ ...room, rounds_left: left }); // Another table may be rounds ahead, or behind.
    const sitsHere = room.table === view.table;
    byId("room-stack").textContent = sitsHere ? chips(view.you.balance) : own ? chips(own.chips) : "–";
    byId("room-place").textContent = own ? `${own.place} / ${room.standings.length}` : "–";
    byId("room-rounds-left")?.replaceChildren(String(left));
    byId("own-table").href = `/tables/${room.table}`;
    this.#situation = this.#removed ? "removed" : situationOf(room, view);
    document.body.classList.toggle("removed", this.#removed);
    for (const notice of document.querySelectorAll("[data-situation]")) notice.hidden = notice.dataset.situation !== this.#situation;
    tellNewHost(room);
    this.#leaveIfOver();
  }

  /** The last hand counts as seen only once it has landed, and while the tab is in front. */
  #leaveIfOver() {
    if (this.#situation === "over" && !this.#dealing && !document.hidden) {
      // The server then leads on to the podium, or to a rematch that has been called meanwhile.
      this.#leaving ??= setTimeout(() => location.replace(location.pathname), LAST_HAND_SHOWN_MS);
    } else {
      clearTimeout(this.#leaving);
      this.#leaving = null;
    }
  }
}
