// Loads the house's television again when another tournament's turn has come.

import "../awake.js";
import { data } from "../page.js";

const ASK_EVERY_MS = 5000;

async function ask() {
  const address = new URL(location.href);
  address.searchParams.set("showing", data.showing);
  const reply = await fetch(address, { method: "HEAD", signal: AbortSignal.timeout(10_000) }).catch(() => null);
  // A site that is down would leave an error page, which never asks again.
  if ([200, 404].includes(reply?.status)) location.reload();
  setTimeout(ask, ASK_EVERY_MS);
}

setTimeout(ask, ASK_EVERY_MS);
