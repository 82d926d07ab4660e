// The table's socket. It reconnects by itself, and sends commands one at a time, repeating each
// until it is answered. A television adds the secret of its room's watching link.

import { randomToken, witnessCommand } from "../proof/witness.js";
import { lookForUpgrade } from "../upgrade.js";

const SESSION_ENDED = 4401;
const SUSPENDED = 4403;
const ANSWER_TIMEOUT_MS = 6000;
const LONGEST_WAIT_MS = 4000;
const RESEND_MS = 1000;
const QUIET_MS = 15_000;
const CATCH_UP_MS = 1500;
const NEW_COOKIE_MS = 2000;

export class Connection {
  #socket = null;
  #greeted = false;
  #ended = false;
  #failures = 0;
  #queue = [];
  #timer;
  #quietTimer;

  /** `listener` has the methods `reset(view)`, `update(events, view)`, `refused(error)` and `link(state)`. */
  constructor(view, listener, watch = "") {
    Object.assign(this, { view, listener, query: watch && `?${new URLSearchParams({ watch })}` });
    addEventListener("offline", () => this.#drop());
    addEventListener("online", () => this.#socket || this.#open());
    document.addEventListener("visibilitychange", () => document.hidden || (this.#socket ? this.#check() : this.#open()));
    this.#open();
  }

  /** The types of the commands that have no answer yet. */
  get pending() {
    return this.#queue.map(({ type }) => type);
  }

  /**
   * `version` is that of the view the player acted on. `details` is called with the latest view
   * when the command's turn comes, so quick bets add up. Resolves to whether it was accepted.
   */
  send(type, version, details = () => ({})) {
    return new Promise((resolve) => {
      if (this.#queue.push({ type, version, details, resolve, id: randomToken() }) === 1) this.#transmit();
    });
  }

  #transmit() {
    const [command] = this.#queue;
    if (!command || !this.#greeted) return;
    if (!command.text) {
      const { id, type, version } = command;
      const message = { id, type, version, ...command.details(this.view) };
      Object.assign(command, { text: JSON.stringify(message), noteAccepted: witnessCommand(this.view, message) });
    }
    this.#socket.send(command.text);
    // A socket can die without a close event, so reconnect if no answer comes.
    this.#after(ANSWER_TIMEOUT_MS, () => this.#drop());
  }

  #after(delay, action) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, delay);
  }

  #open() {
    if (this.#ended) return;
    this.#socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/tables/${this.view.table}${this.query}`);
    this.#socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    this.#socket.onclose = ({ code }) => {
      this.#drop(code === SUSPENDED ? "suspended" : undefined);
      // The player may still be signed in: a sign-up or a new password in another tab replaces the session.
      if (code === SESSION_ENDED) this.#checkSignedOut();
    };
    this.#after(ANSWER_TIMEOUT_MS, () => this.#drop());
  }

  #drop(ending) {
    if (this.#ended) return;
    if (this.#socket) Object.assign(this.#socket, { onmessage: null, onclose: null }).close();
    this.#socket = null;
    this.#greeted = false;
    this.#ended = Boolean(ending);
    this.listener.link(ending ?? "offline");
    // The wait is random, so that players do not all reconnect to a restarted server at once.
    const wait = Math.min(250 * 2 ** this.#failures++, LONGEST_WAIT_MS) * (0.5 + Math.random() / 2);
    this.#after(wait, () => this.#open());
    if (this.#failures % 4 === 2) this.#checkSignedOut();
  }

  #fetchView() {
    return fetch(`/api/v1/tables/${this.view.table}${this.query}`, { signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS) });
  }

  /** Browsers hide why a socket was refused, so an HTTP request checks whether the player is signed out. */
  async #checkSignedOut() {
    const refused = async () => [401, 403, 404].includes((await this.#fetchView().catch(() => null))?.status);
    if (!(await refused())) return;
    // If another tab is starting a new session, its cookie may still be on the way.
    await new Promise((resolve) => setTimeout(resolve, NEW_COOKIE_MS));
    if (!this.#greeted && (await refused())) this.#drop("signed-out");
  }

  #checkAfterQuiet() {
    clearTimeout(this.#quietTimer);
    this.#quietTimer = setTimeout(() => this.#check(), QUIET_MS);
  }

  /** Tells a quiet table from a dead socket, by asking over HTTP whether the table has moved on. */
  async #check() {
    if (!this.#greeted) return;
    this.#checkAfterQuiet();
    const socket = this.#socket;
    const latest = await this.#fetchView().then((response) => response.json()).catch(() => null);
    // Wait before reconnecting, since the newer version may still arrive through the socket.
    setTimeout(() => {
      if (socket === this.#socket && (!latest || latest.version > this.view.version)) this.#drop();
    }, CATCH_UP_MS);
  }

  #receive({ id, error, events = [], view }) {
    this.#checkAfterQuiet();
    if (!this.#greeted) return this.#greet(view);
    const [command] = this.#queue;
    const answered = command && id === command.id;
    if (answered && ["unavailable", "rate_limited"].includes(error?.code)) {
      if (error.code === "unavailable") this.listener.link("offline");
      return this.#after(RESEND_MS, () => this.#transmit());
    }
    if (answered && !error) command.noteAccepted();
    // A refusal also cancels the commands queued behind it, so that a Deal never follows a failed bet.
    const settled = answered ? this.#queue.splice(0, error ? Infinity : 1) : [];
    const news = events.filter((event) => event.version > this.view.version);
    if (view && view.version >= this.view.version) this.view = view;
    for (const { resolve } of settled) resolve(!error);
    this.listener.update(news, this.view);
    if (!answered) return;
    clearTimeout(this.#timer);
    this.listener.link("online");
    if (error) this.listener.refused(error);
    this.#transmit();
  }

  #greet(view) {
    // Someone else has signed in, and must not inherit the page or its unanswered commands.
    if (view.you.player !== this.view.you.player) return location.reload();
    clearTimeout(this.#timer);
    if (this.#failures) lookForUpgrade();
    this.#greeted = true;
    this.#failures = 0;
    this.view = view;
    this.listener.link("online");
    this.listener.reset(view);
    this.#transmit();
  }
}
