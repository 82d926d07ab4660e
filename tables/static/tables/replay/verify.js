// Fetches the round's record, has it checked, and shows the verdict with its reasons.

import { byId, data, element } from "../page.js";
import { checkRound } from "../proof/checks.js";
import { CARDS } from "../proof/draws.js";
import { readPage } from "../proof/shown.js";
import { cardName, chips, fill, phrases } from "../words.js";
import { answered } from "./requests.js";

const { findings: sentences, fields } = data.verify_phrases;
const AMOUNTS = ["amount", "bet", "bets", "insurance", "net", "paid", "stack", "stake"];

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
  if ("field" in values) {
    // The last name in a path such as `spots[0].hands[1].stake` says what the value is.
    const key = values.field.match(/(\w+)(\[\d+\])*$/)?.[1];
    if (!Object.hasOwn(fields, key)) return element("li", result, fill(sentences[`${says}:detail`], values));
    Object.assign(values, { field: fields[key], found: worded(key, values.found), expected: worded(key, values.expected) });
  }
  return element("li", result, fill(sentences[says], { ...values, play: phrases.plays[play] }));
}

function worded(key, value) {
  if (typeof value === "number") return AMOUNTS.includes(key) ? chips(value) : value;
  if (typeof value !== "string") return "—";
  if (CARDS.includes(value)) return cardName(value);
  const words = { outcome: phrases.outcomes, moves: phrases.plays }[key] ?? {};
  return Object.hasOwn(words, value) ? words[value] : value.slice(0, 80);
}
