// The Verify and Share buttons. The console's embedded replay has neither.

import { byId, copy, data, element, getJson, post } from "../page.js";
import { checkRound } from "../proof/checks.js";
import { seenBefore } from "../proof/witness.js";
import { cardName, fill, phrases } from "../words.js";

async function verify() {
  byId("proof-says").replaceChildren();
  if (!crypto.subtle) return report("noCrypto", []);
  const [record, earlier] = await Promise.all([data.record, data.earlier_record].map((url) => url && getJson(url)));
  if (!record.proof.server_seed) return report("unprovable", []);
  const { table, round } = data.constant;
  const findings = await checkRound({
    table,
    round,
    record,
    player: data.seated ? data.player : null,
    earlier,
    shown: data.steps.at(-1).frame,
    seen: seenBefore(table, round),
    seenEarlier: seenBefore(table, round - 1),
  });
  const any = (result) => findings.some((finding) => finding.result === result);
  report(any("failed") ? "failed" : any("unknown") ? "partly" : "fair", findings);
}

function report(verdict, findings) {
  const lines = findings.map(({ result, says, expected, found, ...values }) => {
    const cards = expected && { expected: cardName(expected), found: found ? cardName(found) : "?" };
    return element("li", result, fill(phrases.proof[says], { ...values, ...cards }));
  });
  byId("proof").hidden = false;
  byId("proof").dataset.verdict = verdict;
  byId("proof-says").replaceChildren(element("p", "verdict", phrases.proof[verdict]), element("ul", "", ...lines));
  byId("proof").scrollIntoView({ block: "nearest" });
}

async function share(button) {
  const { url } = await (await post(button.dataset.url)).json();
  const field = byId("shared-link").querySelector("input");
  byId("shared-link").hidden = false;
  field.value = url;
  copy(url, button);
  field.select();
}

for (const [id, action] of Object.entries({ verify, share })) {
  byId(id)?.addEventListener("click", async () => {
    byId("trouble").hidden = true;
    try {
      await action(byId(id));
    } catch {
      Object.assign(byId("trouble"), { textContent: phrases.unreachable, hidden: false });
    }
  });
}
