// Follows a room through its socket, and reconnects by itself.

import { post } from "../page.js";
import { lookForUpgrade } from "../upgrade.js";

const NOT_FOUND = 4404;
const LONGEST_WAIT_MS = 4000;
// The server says something every ten seconds, so a longer silence means a dead socket.
const SILENCE_MS = 25_000;
const GREETING_MS = 6000;

/**
 * Calls `onRoom(view)` on each connection and whenever the view changes, and
 * `onReaction({player, name, reaction})` for each reaction. `onLink` is told "online", "offline"
 * or "gone", which is final: the room is no longer open to this viewer. By default the page then
 * reloads, and so says why. `watch` is the watching link's secret, which a member does not need.
 *
 * Returns `{ react }`. `react(name)` resolves to whether the reaction was accepted.
 */
export function followRoom(id, { onRoom, onReaction, onLink = reloadIfGone, watch }) {
  const query = watch ? `?${new URLSearchParams({ watch })}` : "";
  const address = `/api/v1/rooms/${id}`;
  let socket, timer, gone;
  let failures = 0;

  function after(delay, action) {
    clearTimeout(timer);
    timer = setTimeout(action, delay);
  }

  function open() {
    if (socket || gone) return;
    socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/rooms/${id}${query}`);
    socket.onmessage = ({ data }) => receive(JSON.parse(data));
    socket.onclose = ({ code }) => drop(code === NOT_FOUND);
    after(GREETING_MS, drop);
  }

  function receive({ room, reaction }) {
    after(SILENCE_MS, drop);
    if (failures) {
      onLink("online");
      lookForUpgrade();
    }
    failures = 0;
    if (room) onRoom(room);
    if (reaction) onReaction?.(reaction);
  }

  function drop(forGood = false) {
    if (gone) return;
    if (socket) Object.assign(socket, { onmessage: null, onclose: null }).close();
    socket = null;
    gone = forGood;
    onLink(gone ? "gone" : "offline");
    // The wait is random, so that followers do not all reconnect to a restarted server at once.
    after(Math.min(250 * 2 ** failures++, LONGEST_WAIT_MS) * (0.5 + Math.random() / 2), open);
    if (failures % 4 === 3) dropIfShutOut();
  }

  /** Browsers hide why a socket was refused, so an HTTP request checks whether the viewer has lost access. */
  async function dropIfShutOut() {
    const response = await fetch(address + query).catch(() => null);
    if (failures && [401, 404].includes(response?.status)) drop(true);
  }

  addEventListener("offline", () => drop());
  addEventListener("online", open);
  document.addEventListener("visibilitychange", () => document.hidden || open());
  open();

  const react = (reaction) => post(`${address}/reactions`, { reaction }).then((response) => response.ok, () => false);
  return { react };
}

function reloadIfGone(state) {
  if (state === "gone") location.reload();
}
