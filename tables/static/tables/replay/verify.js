// Fetches the round's record, has it checked, and shows the verdict with its reasons.

import { byId, data, element } from "../page.js";
import { checkRound } from "../proof/checks.js";
import { readPage } from "../proof/shown.js";
import { cardName, fill, phrases } from "../words.js";
import { answered } from "./requests.js";

// The page is read as it arrived, since a browser's translator may rewrite its text later.
const page = readPage();

export async function verify() {
  byId("proof").hidden = true;
  delete byId("proof").dataset.verdict;
  byId("proof-says").replaceChildren();
  const textOf = async (url) => url && (await answered(fetch(url))).text();
  const [record, earlier] = await Promise.all([data.record, data.earlier_record].map(textOf));
  const { verdict, findings } = checkRound(record, earlier, page);
  // What failed comes first, since a phone may not show the whole list.
  findings.sort((a, b) => (b.result === "failed") - (a.result === "failed"));
  byId("proof").hidden = false;
  byId("proof").dataset.verdict = verdict;
  const heading = element("p", "verdict", data.verify_phrases.verdicts[verdict]);
  byId("proof-says").replaceChildren(heading, element("ul", "", ...findings.map(line)));
  byId("proof").scrollIntoView({ block: "nearest" });
}

function line({ result, says, cards = {}, play, ...values }) {
  for (const [name, card] of Object.entries(cards)) values[name] = card ? cardName(card) : "?";
  return element("li", result, fill(data.verify_phrases.findings[says], { ...values, play: phrases.plays[play] }));
}
