// The buttons that copy and share the room's links.

import { byId, copy } from "../page.js";

for (const button of document.querySelectorAll("[data-copy]")) {
  const field = byId(button.dataset.copy);
  button.addEventListener("click", () => copy(field.value, button));
  field.addEventListener("focus", () => field.select());
}

// Only some browsers can share, and only over HTTPS.
for (const button of navigator.share ? document.querySelectorAll("[data-share]") : []) {
  const invitation = { title: document.title, url: byId(button.dataset.share).value };
  button.hidden = false;
  button.addEventListener("click", () => navigator.share(invitation).catch(() => {})); // Cancelling rejects.
}
