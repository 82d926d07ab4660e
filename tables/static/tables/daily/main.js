// The daily ten works without scripts. This adds the table's cards, its keys, and copying the result.

import { ignoreStrayClicks } from "../double-click.js";
import { cardElement } from "../drawing/card.js";
import { isShortcut } from "../own-keys.js";
import { byId, copy } from "../page.js";
import { recall } from "../storage.js";

for (const place of document.querySelectorAll("[data-draw]")) place.replaceChildren(cardElement(place.dataset.draw));

ignoreStrayClicks();
const moves = [...document.querySelectorAll(".answers button")];
document.addEventListener("keydown", (event) => {
  if (event.repeat || !isShortcut(event) || recall("keys") === false) return;
  moves.find((button) => button.getAttribute("aria-keyshortcuts") === event.key.toUpperCase())?.click();
});

const copier = byId("copy");
copier?.removeAttribute("hidden");
copier?.addEventListener("click", () => copy(byId("result").textContent, copier));
