// The round that has just ended. It stays in sight until the player's next bet or the next deal.

import { byId, copy, element, getJson } from "../page.js";
import { phrases } from "../words.js";
import { sentence } from "./announcer.js";

const BETWEEN_ROUNDS = ["betting", "shuffling", "paused"];

export class LastRound {
  #last;
  #player;
  #automatic = [];
  #dismissed = false;
  #fetching = null;

  /** `last` is `{ id, frame, automatic }`, or null. `loaded` is called when one has been fetched. */
  constructor(last, player, loaded) {
    [this.#last, this.#player, this.loaded] = [last, player, loaded];
    byId("last-copy").addEventListener("click", ({ currentTarget }) => copy(this.#last.id, currentTarget));
  }

  hear(event, frame) {
    if (event.type === "round_opened") this.#automatic = [];
    if (event.type === "bet_placed" && event.player === this.#player) [this.#dismissed, this.#automatic] = [true, []];
    if (event.automatic) this.#automatic.push(event);
    if (event.type === "round_settled" || event.type === "round_voided") {
      this.#keep({ id: `${frame.table}-${frame.round}`, frame, automatic: this.#automatic.splice(0) });
    }
  }

  /** Fetches the ending of a round that ended unseen. */
  async catchUp({ last_round: id }) {
    if (!id || id === this.#last?.id || id === this.#fetching) return;
    this.#fetching = id;
    const before = this.#last;
    const last = await getJson(`/rounds/${id}/ending`).catch(() => null);
    this.#fetching = null;
    if (!last || before !== this.#last) return;
    this.#keep(last);
    this.loaded();
  }

  /** Updates its part of the page, and returns the frame whose cards should be in sight, if any. */
  show(frame) {
    const last = this.#last;
    const sameRound = last?.frame.round === frame.round;
    const staked = !sameRound && frame.spots.some(({ player }) => player === this.#player);
    const latest = sameRound || last?.frame.round === frame.round - 1;
    const inSight = latest && !this.#dismissed && !staked && (sameRound || BETWEEN_ROUNDS.includes(frame.phase));
    byId("last-round").hidden = !last;
    if (last) {
      byId("last-id").textContent = last.id;
      byId("last-replay").href = `/rounds/${last.id}`;
    }
    const told = (events, shown) =>
      events.filter(({ player }) => player === this.#player).map((event) => sentence(event, shown));
    const lines = [...(inSight ? told(last.automatic, last.frame) : []), ...told(this.#automatic, frame)];
    byId("automatic").hidden = !lines.length;
    byId("automatic").replaceChildren(element("b", "", phrases.timedOut), ...lines.map((line) => element("p", "", line)));
    return inSight ? last.frame : null;
  }

  #keep(last) {
    [this.#last, this.#dismissed] = [last, false];
  }
}
