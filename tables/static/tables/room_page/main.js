// Keeps a room's page current, and takes its members to their tables at the start.

import { byId, data } from "../page.js";
import { followRoom } from "../rooms/follow.js";
import { hasRenamed, membersOf, showGathered } from "../rooms/gathered.js";
import { tellNewHost } from "../rooms/new-host.js";
import { Standings, progress } from "../rooms/standings.js";
import { delayReloadWhile } from "../upgrade.js";
import { playerName } from "../words.js";
import "./links.js";

// The server renders the page from these fields, so a change in any of them needs a reload.
const LAYOUT = ["status", "host", "paused", "ending", "you", "table", "invite", "watch", "rematch"];

const { room: first, watch } = data;
const { you } = first;
const standings = byId("standings") && new Standings(byId("standings"), { you });
const chooser = byId("member");
const bots = new Set();
let leaving = false;

function showChoices(room) {
  const members = membersOf(room).sort((one, other) => one.player - other.player);
  for (const { player, bot } of members) if (bot) bots.add(player);
  const [prompt, ...shown] = chooser.options;
  const choices = members.map((member) => new Option(playerName(member), member.player, false, chooser.value === `${member.player}`));
  // Replacing the options would close the list under the host's finger.
  if (choices.length === shown.length && choices.every((choice, index) => choice.isEqualNode(shown[index]))) return;
  chooser.replaceChildren(prompt, ...choices);
  offerActions();
}

function offerActions() {
  for (const button of chooser.form.querySelectorAll("[data-for-others]")) {
    const isForPeople = "forPeople" in button.dataset;
    button.disabled = chooser.value === `${you}` || (isForPeople && bots.has(Number(chooser.value)));
  }
}

function show(room) {
  if (byId("gathered")) showGathered(room, you);
  if (chooser) showChoices(room);
  if (!standings) return;
  standings.show(room);
  byId("progress").textContent = progress(room);
}

function onRoom(room) {
  if (leaving) return;
  if (LAYOUT.every((field) => room[field] === first[field]) && !hasRenamed(room, first)) return show(room);
  leaving = true;
  if (room.table && !first.table && room.status === "playing") location.assign(`/tables/${room.table}`);
  else if (room.rematch && !first.rematch && room.you) location.assign(`/rooms/${room.rematch}`);
  else location.reload();
}

function onLink(state) {
  if (state === "gone") location.reload();
  else byId("offline")?.toggleAttribute("hidden", state === "online");
}

chooser?.addEventListener("change", offerActions);
// Once a form is sent, the socket's news must not reload the page, which would cancel the form's redirect.
document.querySelector("main").addEventListener("submit", () => (leaving = true));
delayReloadWhile(() => leaving);
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
show(first);
if (byId("new-host")) tellNewHost(first);
if (!first.rematch) followRoom(first.id, { onRoom, onLink, watch });
