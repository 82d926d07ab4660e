// Messages over the felt: refusals, and the state of the connection.

import { byId } from "../page.js";

const REFUSAL_SHOWN_MS = 6000;
let timer;

/** Without a message, hides the refusal that is showing. */
export function showRefusal(message) {
  Object.assign(byId("refusal"), { textContent: message ?? "", hidden: !message });
  clearTimeout(timer);
  if (message) timer = setTimeout(showRefusal, REFUSAL_SHOWN_MS);
}

export function showLink(state) {
  document.body.dataset.link = state;
  for (const notice of document.querySelectorAll(".notice[data-link]")) notice.hidden = notice.dataset.link !== state;
}
