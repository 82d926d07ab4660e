// Tells a member that the room has passed to them, even if that happened while they were away.

import { byId } from "../page.js";
import { prune, recall, remember } from "../storage.js";

const KIND = "host-of:";
const ROOMS_REMEMBERED = 20;

/** The notice stays, from page to page, until one of its buttons is pressed. */
export function tellNewHost({ id, host, you, ending }) {
  const notice = byId("new-host");
  const known = recall(KIND + id)?.host;
  const note = () => {
    remember(KIND + id, { host, at: Date.now() });
    prune(KIND, ROOMS_REMEMBERED);
    notice.hidden = true;
  };
  if (!you) return;
  if (known === undefined || (host !== you && host !== known)) return note();
  notice.hidden = host === known || Boolean(ending);
  for (const button of notice.children) button.onclick = note;
}
