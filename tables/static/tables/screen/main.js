// The television's entry point. The server lays the page out for one stage of the room, and the
// page loads itself again when the room has moved on to another.

import "../awake.js";
import { byId, data } from "../page.js";
import { followRoom } from "../rooms/follow.js";
import { hasRenamed, showGathered } from "../rooms/gathered.js";
import { Reactions } from "../rooms/reactions.js";
import { Standings, progress } from "../rooms/standings.js";
import { turnPages } from "./paging.js";
import { followTable } from "./tile.js";

const layoutOf = ({ status, invite, tables }) => JSON.stringify([status, invite, tables.length]);
const STAGES = { waiting, playing, ended };
// The last cards of a tournament stay in sight for this long before the podium comes.
const LAST_LOOK_MS = 6000;

const show = STAGES[data.room.status]();
const reactions = new Reactions({ elsewhere: byId("passing") });
let latest = data.room;
let leaving = null;
show(data.room);
followRoom(data.room.id, {
  watch: data.watch,
  onReaction: (sent) => reactions.show(sent),
  onRoom(room) {
    show(room);
    if (room.rematch) return location.replace(`/rooms/${room.rematch}/screen${location.search}`);
    const isRenamed = hasRenamed(room, latest);
    latest = room;
    if (layoutOf(room) === layoutOf(data.room) && !isRenamed) return;
    const justEnded = data.room.status === "playing" && room.status === "ended";
    leaving ??= setTimeout(() => location.reload(), justEnded ? LAST_LOOK_MS : 0);
  },
  onLink(state) {
    byId("offline").hidden = state === "online";
    if (state === "gone") location.reload();
  },
});

function waiting() {
  turnPages(byId("gathered"));
  return showGathered;
}

function playing() {
  document.querySelectorAll(".tile").forEach((tile, index) => followTable(tile, data.tables[index], data.watch));
  const standings = new Standings(byId("standings"));
  turnPages(byId("standings"));
  return (room) => {
    standings.show(room);
    byId("progress").textContent = progress(room);
    byId("paused").hidden = !room.paused;
  };
}

function ended() {
  document.querySelectorAll(".ranked tbody").forEach(turnPages);
  return () => {};
}
