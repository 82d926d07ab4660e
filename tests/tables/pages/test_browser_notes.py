"""What Verify concludes from a browser's notes of what it saw and sent, with no site."""

import pytest

from tests.support.bare_page import bare_page

# The recorded round opens at version 10 under the commitment "new": a bet, the deal and a hit.
# Each case acts out what the browser saw and sent, and may alter the record.
CASE = """async (script) => {
  const { witness, witnessCommand, clientSeed } = await import("/tables/proof/witness.js");
  const { checkNotes } = await import("/tables/proof/notes.js");
  localStorage.clear();
  const [rules, shoe] = [{ decks: 6 }, [6]];
  const view = (commitment, version, ...players) => ({
    table: "t", round: 1, phase: "betting", commitment, version, shoe, rules,
    spots: players.map((player) => ({ player })), you: { player: 7 },
  });
  const [old, opened] = [view("old", 5), view("new", 10)];
  const events = [{ version: 10, owner: 7 }];
  const proof = { commitment: "new", shoe, client_seeds: [] };
  const seats = [{ player: 7 }];
  const record = { status: "settled", rules: { ...rules, resplit_aces: false }, seats, proof, events };
  let ids = 0;
  function send(seen, type, { accepted = true, recorded = true, here = true } = {}) {
    const seed = type === "bet" && (here ? clientSeed(seen) : "another");
    const command = { id: `c${ids++}`, type, version: seen.version };
    if (seed) Object.assign(command, { bets: { 1: 500 }, client_seed: seed });
    const noteAccepted = here && witnessCommand(seen, command);
    if (here && accepted) noteAccepted();
    if (recorded) events.push({ command: { ...structuredClone(command), actor: 7 } });
    if (recorded && seed) proof.client_seeds = [seed];
  }
  const play = (how) => ["bet", "deal", "hit"].forEach((type) => send(opened, type, how));
  eval(script);
  const findings = checkNotes(record, { table: "t", round: 1 }, 7).filter(Boolean);
  return findings.filter(({ result }) => result !== "passed").map(({ result, says }) => `${result} ${says}`);
}"""  # noqa: E501

ELSEWHERE = ["unknown seed:unknown", "unknown sent:elsewhere"]
OLD_BET = 'send(old, "bet", { recorded: false });'
HONEST = {
    "play()": [],
    # A refused command, one whose answer was lost, and a time-out.
    'play(); send(opened, "split", { accepted: false, recorded: false })': [],
    'play(); send(opened, "stand", { accepted: false })': [],
    'play(); events.push({ command: { type: "time_out" } })': [],
    # The bet was cleared and the rules changed. In the second case, a slow tab shows the old view.
    f"{OLD_BET} play()": [],
    f"{OLD_BET} play(); witness(old)": [],
    # The same happened while this browser was away, and another device bet.
    f"{OLD_BET} play({{ here: false }})": ["unknown seen:unknown", *ELSEWHERE],
    f'{OLD_BET} send(opened, "bet", {{ here: false }}); witness(view("new", 11, 7)); play()': [
        "unknown sent:elsewhere"
    ],
    'play(); send(opened, "stand", { here: false })': ["unknown sent:elsewhere"],
    'play(); events.pop(); record.status = "voided"': ["unknown sent:lost"],
    # The first release noted neither versions nor commands.
    """play({ here: false }); localStorage["vingt-et-un:seen:t-1"] = JSON.stringify(
      { commitment: "new", shoe, rules, player: 7, seed: "another" })""": [
        "unknown sent:elsewhere"
    ],
}
CHEATING = {
    "play(); events[1].command.bets[1] = 5000": "failed sent:changed",
    'play(); events[3].command.type = "stand"': "failed sent:changed",
    "play(); events[3].command.actor = 8": "failed sent:changed",
    "play(); events.push(events[3])": "failed sent:changed",
    'play(); events[3].command = { type: "time_out" }': "failed sent:missing",
    "play(); record.rules.resplit_aces = true": "failed seen:rules",
    # The commitment changes after the bet: in place, or under cover of a reopening.
    'play(); proof.commitment = "x"; proof.client_seeds = []': "failed seen:commitment",
    'send(opened, "bet"); witness(view("x", 11, 7)); proof.commitment = "x"; '
    "proof.client_seeds = []": "failed seen:commitment",
    'send(old, "bet"); witness(opened)': "failed seen:commitment",
    f'{OLD_BET} send(old, "deal", {{ recorded: false }})': "failed seen:commitment",
}


@pytest.fixture(scope="module")
def page(browser):
    page = bare_page(browser, {})
    yield page
    page.close()


def test_honest_play_never_fails(page):
    assert {script: page.evaluate(CASE, script) for script in HONEST} == HONEST


def test_a_record_that_differs_from_what_was_seen_or_sent_fails(page):
    for script, finding in CHEATING.items():
        assert finding in page.evaluate(CASE, script), script
