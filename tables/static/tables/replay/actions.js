// The buttons that verify and share the round. The console's embedded replay has none of them.

import { byId, copy, post } from "../page.js";
import { phrases } from "../words.js";
import { Denied, answered } from "./requests.js";
import { verify } from "./verify.js";

async function share(button) {
  const { url } = await (await answered(post(button.dataset.url))).json();
  const field = byId("shared-link").querySelector("input");
  byId("shared-link").hidden = false;
  byId("revoked").replaceChildren();
  field.value = url;
  copy(url, button);
  field.select();
  byId("shared-link").scrollIntoView({ block: "nearest" });
}

async function revoke(button) {
  await answered(post(button.dataset.url));
  byId("shared-link").hidden = true;
  byId("revoked").textContent = byId("revoked").dataset.says;
  byId("share").focus();
}

for (const [id, action] of Object.entries({ verify, share, revoke })) {
  byId(id)?.addEventListener("click", async () => {
    byId("trouble").hidden = true;
    try {
      await action(byId(id));
    } catch (error) {
      const textContent = error instanceof Denied ? byId("trouble").dataset.denied : phrases.unreachable;
      Object.assign(byId("trouble"), { textContent, hidden: false });
    }
  });
}
