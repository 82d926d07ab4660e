// Turns the pages of the season's table on a television, and keeps the table current.

import { byId } from "../page.js";
import { turnPages } from "./paging.js";

const REFRESH_MS = 60_000;

// A television may wait for a week, in which names change and the season may end.
async function refresh() {
  const reply = await fetch(location.href);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  for (const part of ["#season h2", "#season tbody"]) {
    const [shown, fresh] = [document, page].map((each) => each.querySelector(part));
    if (fresh && !fresh.isEqualNode(shown)) shown.replaceChildren(...fresh.childNodes);
  }
}

turnPages(byId("season").querySelector("tbody"));
setInterval(() => refresh().catch(() => {}), REFRESH_MS);
