// Keeps the games' cards and the house's tournaments current, touching only what changed.

import { showStarts } from "./countdown.js";
import { language } from "./header.js";

const REFRESH_MILLISECONDS = 2000;
const list = document.getElementById("shared-tables");
const offline = document.getElementById("lobby-offline");
let coming; // The tournaments as the server last sent them, since the countdown rewrites those on the page.

function showTournaments(fresh) {
  if (fresh.outerHTML === coming) return;
  coming = fresh.outerHTML;
  document.getElementById(fresh.id).replaceWith(fresh);
  showStarts();
}

function show(fresh) {
  const focused = document.activeElement?.id;
  showTournaments(fresh.ownerDocument.getElementById("coming"));
  const ids = (tables) => [...tables.children].map((table) => table.id).join();
  if (ids(fresh) !== ids(list)) list.replaceChildren(...fresh.children);
  for (const part of [fresh.ownerDocument.getElementById("casino-pause"), ...fresh.children]) {
    const shown = document.getElementById(part.id);
    if (!shown.isEqualNode(part)) shown.replaceWith(part);
  }
  list.dataset.mark = fresh.dataset.mark;
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

async function refresh() {
  try {
    const address = new URL(location.href);
    address.searchParams.set("since", list.dataset.mark);
    address.searchParams.set("page_language", language);
    const reply = await fetch(address, { signal: AbortSignal.timeout(10_000) });
    const parts = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (reply.status === 200) show(parts.getElementById(list.id));
    offline.hidden = reply.ok;
  } catch {
    offline.hidden = false;
  }
}

async function keepCurrent() {
  if (!document.hidden) await refresh();
  setTimeout(keepCurrent, REFRESH_MILLISECONDS);
}

setTimeout(keepCurrent, REFRESH_MILLISECONDS);
