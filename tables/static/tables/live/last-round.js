// The round that has just ended. It stays in sight until the player's next bet or the next deal.

import { byId, copy, element, getJson } from "../page.js";
import { chips, fill, phrases } from "../words.js";
import { placeOf } from "./announcer.js";
import { tellRound } from "./parent.js";

const BETWEEN_ROUNDS = ["betting", "shuffling", "paused"];
const NAMES_CHECK_MS = 30_000;
const AUTOMATIC_PLAYS = { bet_placed: "bet", hand_stood: "stand", insurance_passed: "pass" };

function describe(event, frame) {
  const play = phrases.plays[AUTOMATIC_PLAYS[event.type]];
  if (event.type === "bet_placed") return `${play} ${chips(event.amount)}`;
  return `${play} (${placeOf(event, frame)})`;
}

export class LastRound {
  #last;
  #player;
  #automatic = []; // The moves that the clock has made in the open round.
  #betsWentBack = null; // Null until an event of the player's has been heard.
  #watched = null; // The number of the round that this page has followed since its deal.
  #dismissed = null;
  #fetching = null;
  #namesTimer = null;
  #connectedBefore = false;

  /** `last` is `{ id, frame, automatic }`, or null. `loaded` is called after a missed ending has been fetched. */
  constructor(last, player, loaded) {
    [this.#last, this.#player, this.loaded] = [last, player, loaded];
    byId("last-copy").addEventListener("click", ({ currentTarget }) => copy(this.#last.id, currentTarget));
  }

  hear(event, frame) {
    const { type } = event;
    if (type === "bets_closed") this.#watched = frame.round;
    if (type === "bet_placed" && event.player === this.#player) this.#dismissed = frame.round - 1;
    if (event.player === this.#player) this.#betsWentBack = event.why === "time_out";
    if (event.automatic && type in AUTOMATIC_PLAYS) this.#automatic.push(event);
    if (type === "round_settled" || type === "round_voided") {
      const partial = this.#watched !== frame.round;
      this.#last = { id: `${frame.table}-${frame.round}`, frame, automatic: this.#automatic, partial };
      tellRound(this.#last);
      this.#automatic = [];
    }
  }

  /** Takes what the clock did for the player, in the open round, before this page was listening. */
  learn(events, { round, version }) {
    const unheard = events.filter((event) => event.version <= version);
    this.#automatic.unshift(...unheard.filter(({ type }) => type in AUTOMATIC_PLAYS));
    this.#betsWentBack ??= unheard.some(({ why }) => why === "time_out");
    if (this.#betsWentBack) this.#dismissed = round - 1;
  }

  /** Call this when the table has moved on to `view` while the page was offline. */
  async fetchAutomatic(view) {
    const asked = (this.#automatic = []);
    this.#betsWentBack = null;
    const events = await getJson(`/tables/${view.table}/automatic`).catch(() => []);
    if (asked !== this.#automatic) return; // The round has ended, or a later request has begun.
    this.learn(events, view);
    this.loaded();
  }

  missedEvents() {
    this.#watched = null;
    // If the database was restored while the page was offline, the last round may have ended differently.
    if (this.#connectedBefore && this.#last) this.#last.partial = true;
    this.#connectedBefore = true;
  }

  /** Fetches the ending of a round that this page did not see whole. */
  async catchUp({ last_round: id }) {
    const before = this.#last;
    if (!id || id === this.#fetching || (id === before?.id && !before.partial)) return;
    this.#fetching = id;
    const last = await getJson(`/rounds/${id}/ending`).catch(() => null);
    this.#fetching = null;
    if (!last || before !== this.#last) return;
    this.#last = last;
    tellRound(last);
    this.loaded();
  }

  /** Updates its part of the page, and returns the frame whose cards should be in sight, if any. */
  show(frame) {
    const last = this.#last;
    byId("last-round").hidden = !last;
    if (last) {
      byId("last-round").classList.toggle("own", last.frame.spots.some(({ player }) => player === this.#player));
      byId("last-id").textContent = fill(phrases.round, { round: last.frame.round });
      byId("last-replay").href = `/rounds/${last.id}`;
    }
    const inSight = last && this.#inSight(last.frame.round, frame);
    this.#showAutomatic(inSight ? last : { automatic: this.#automatic, frame });
    clearTimeout(this.#namesTimer);
    if (inSight && frame.shared) this.#namesTimer = setTimeout(() => this.#checkNames(last), NAMES_CHECK_MS);
    return inSight ? last.frame : null;
  }

  /** At a quiet table a round stays in sight for long, and the socket renames only those who still have a seat. */
  async #checkNames(last) {
    const fresh = await getJson(`/rounds/${last.id}/ending`).catch(() => null);
    if (!fresh) return;
    last.frame = fresh.frame;
    this.loaded();
  }

  #inSight(round, frame) {
    if (round === frame.round) return true;
    const staked = frame.spots.some(({ player }) => player === this.#player);
    return round === frame.round - 1 && round !== this.#dismissed && !staked && BETWEEN_ROUNDS.includes(frame.phase);
  }

  #showAutomatic({ automatic, frame }) {
    const moves = automatic
      .filter(({ player }) => player === this.#player)
      .map((event) => describe(event, frame));
    byId("automatic").hidden = !moves.length && !this.#betsWentBack;
    const heading = element("b", "", moves.length ? phrases.timedOut : phrases.betsBack);
    byId("automatic").replaceChildren(heading, " ", moves.join(", "));
  }
}
