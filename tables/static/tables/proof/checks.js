// Runs every check of a round, and gives the verdict.

import { commitmentOf, draw, fullShoe, shoeLess } from "./draws.js";
import { failed, judged, passed, same, unknown } from "./findings.js";
import { checkNotes } from "./notes.js";
import { playAgain, unreadableField } from "./record.js";
import { checkShown } from "./shown.js";
import { seenBefore } from "./witness.js";

/**
 * `record` is the text of the round's record, and `earlier` that of the previous round's, or null if
 * it is private. `page` comes from `readPage`. Gives `{ verdict, findings }`.
 */
export function checkRound(record, earlier, page) {
  let findings;
  try {
    findings = allFindings(JSON.parse(record), earlier, page).filter(Boolean);
  } catch {
    findings = [failed("record:damaged")];
  }
  const any = (key, value) => findings.some((finding) => finding[key] === value);
  if (any("result", "failed")) return { verdict: "failed", findings };
  if (any("says", "cards:unknown")) return { verdict: "unprovable", findings };
  return { verdict: any("result", "unknown") ? "partly" : "fair", findings };
}

function allFindings(record, earlier, page) {
  const field = unreadableField(record);
  if (field) return [failed("record:field", { field })];
  if (record.id !== page.address) return [failed("record:other", { found: record.id, expected: page.address })];
  const { round, finding } = playAgain(record);
  return [
    ...checkDraw(record),
    finding,
    round && checkShown(page, record, round),
    ...checkNotes(record, page.constant, page.seated && page.player),
    checkShoe(record, earlier),
  ];
}

function checkDraw({ table, number, rules, cards, proof }) {
  const { commitment, server_seed: seed, client_seeds: clientSeeds, shoe } = proof;
  if (seed === null) return [unknown("cards:unknown")];
  const drawn = draw({ seed, table, round: number, clientSeeds, shoe, decks: rules.decks }, cards.length);
  const wrong = drawn.findIndex((card, index) => card !== cards[index]);
  return [
    judged(commitmentOf(seed) === commitment, "commitment"),
    wrong >= 0
      ? failed("cards:failed", { number: wrong + 1, cards: { expected: drawn[wrong], found: cards[wrong] } })
      : passed(drawn.length ? "cards:passed" : "cards:unused", { count: drawn.length }),
  ];
}

function checkShoe({ table, number, rules, proof }, earlierText) {
  if (same(proof.shoe, fullShoe(rules.decks))) return passed("shoe:full");
  if (earlierText === null) return number > 1 ? unknown("shoe:unknown") : judged(false, "shoe");
  const earlier = readable(earlierText);
  if (!earlier) return failed("shoe:damaged");
  const seen = seenBefore(table, number - 1);
  const { shoe } = seen?.commitment === earlier.proof.commitment ? seen : earlier.proof;
  return judged(same(proof.shoe, shoeLess(shoe, earlier.cards)), "shoe");
}

function readable(text) {
  try {
    const record = JSON.parse(text);
    return unreadableField(record) ? null : record;
  } catch {
    return null;
  }
}
