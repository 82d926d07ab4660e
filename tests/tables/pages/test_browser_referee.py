"""The browser's referee against the server's game, on generated rounds, with no site.

Rules and events are found from their declarations. So a new one is played here, and these tests
fail until tables/static/tables/proof/ knows it.
"""

import hashlib
import hmac
import json
import random
from pathlib import Path

import msgspec
import pytest

from ledger import clock
from ledger.codec import encode
from tables.blackjack import events as e
from tables.blackjack.commands import MOVES
from tables.blackjack.fair import KeyedDealer
from tables.blackjack.legality import UNLIMITED, options
from tables.blackjack.record import Step, round_record
from tables.blackjack.rules import Rules
from tables.pages import replay
from tables.pages.phrases import phrases
from tables.pages.verify_phrases import verify_phrases
from tables.wording.amounts import chips
from tests.support.bare_page import as_json, bare_page
from tests.support.generated_play import VALUES, PairsDealer, generated_play

TESTS = Path(__file__).parents[2]
NAMES = {1: "Ann", 2: "Bob"}

REFEREE = """async (rounds) => {
  const { playAgain } = await import("/tables/proof/record.js");
  const { play } = await import("/tables/proof/referee.js");
  const { Round } = await import("/tables/proof/round.js");
  const { checkShown } = await import("/tables/proof/shown.js");
  const legalMoves = ({ events, cards }) => {
    const round = new Round(events[0], cards, null);
    return events.slice(1).filter(({ command }) => command).map(({ command, at }) => {
      const legal = ["hit", "stand", "double", "split", "surrender"].filter((move) => round.turn?.may(move));
      play(round, command, Date.parse(at) * 1000);
      return legal;
    });
  };
  return JSON.parse(rounds).map(({ record, page }) => {
    const { round, finding } = playAgain(record);
    return round ? [finding, checkShown(page, record, round), legalMoves(record)] : [finding];
  });
}"""  # noqa: E501

# Changes each value in turn, then takes it away. Returns the places where that went unnoticed.
CHANGE_EVERY_FIELD = """async (rounds) => {
  const { checkRound } = await import("/tables/proof/checks.js");
  const SWAPS = { settled: "voided", voided: "settled", hit: "stand", stand: "hit", win: "lose", lose: "win" };
  function changed(value) {
    if (Array.isArray(value)) return [...value, value.at(-1) ?? 1];
    if (typeof value === "number") return value + 1;
    if (typeof value !== "string") return !value;
    if (/^[2-9ATJQK][SHDC]$/.test(value)) return value[0] + (value[1] === "S" ? "H" : "S");
    if (/^1970-/.test(value)) return value.replace("1970", "1971");
    return SWAPS[value] ?? (value[0] === "0" ? "1" : "0") + value.slice(1);
  }
  const unnoticed = new Set();
  let tried = 0;
  for (const round of JSON.parse(rounds)) {
    const verdict = () => checkRound(JSON.stringify(round.record), null, round.page).verdict;
    if (verdict() !== "partly") return { honest: round.record.id };
    (function walk(holder, path) {
      for (const [key, value] of Object.entries(holder)) {
        if (path.endsWith("shoe") && key > 0) break;
        const place = Array.isArray(holder) ? path : `${path}.${key}`;
        for (const other of [changed(value), undefined]) {
          holder[key] = other;
          tried++;
          if (verdict() !== "failed") unnoticed.add(place.slice(1));
        }
        holder[key] = value;
        if (value && typeof value === "object") walk(value, place);
      }
    })(round, "");
  }
  return { tried, unnoticed: [...unnoticed] };
}"""  # noqa: E501

# These change neither a card, nor a decision, nor a chip.
IMMATERIAL = {
    "record.events.nonce",
    "record.events.key",
    "record.events.game_version",
    "record.events.last_bets",  # They are checked where a Re-bet or a reserved spot uses them.
    "record.rules.resplit_aces",  # Leaving it out means false, as in the first release.
    "record.events.rules.resplit_aces",
    "page.seated",  # Leaving it out means false.
    "page.steps.time",
    "page.steps.frame.last_round",
}


def rounds_of(play):
    """Yields the steps of each ended round."""
    steps = []
    for _, events, states, now in play:
        for event, table in zip(events, states, strict=True):
            if isinstance(event, e.RoundOpened):
                steps = []
            steps = [*steps, Step(event, now, table)]
            if isinstance(event, e.RoundSettled | e.RoundVoided):
                yield steps


def as_served(steps):
    """The round's record, and its replay as the first player would get it."""
    events = [
        {"version": table.version, "type": event.type, "at": clock.iso(at), **as_json(event)}
        for event, at, table in steps
    ]
    record = {**round_record(steps), "ended_at": events[-1]["at"], "events": events}
    ended = steps[-1].table
    seat = 1 if any(spot.player == 1 for spot in ended.spots) else None
    names = {player: NAMES[player] for step in steps for player in step.table.holders.values()}
    page = replay.playback(steps, names, seat)
    page |= dict.fromkeys(["address", "heading"], record["id"])
    page["lines"] = [step["sentence"] for step in page["steps"]]
    page["net"] = chips(replay.net_of(ended, seat), signed=True)
    return {"record": record, "page": page}


def legal_moves(steps):
    """The moves that were open before each command."""
    tables = [steps[n - 1].table for n in range(1, len(steps)) if steps[n].event.command]
    legal = [options(t, t.turn[0].player, UNLIMITED)[0] if t.turn else [] for t in tables]
    return [[move for move in MOVES if move in each] for each in legal]


@pytest.fixture(scope="module")
def page(browser):
    page = bare_page(browser, {"phrases": phrases(), "verify_phrases": verify_phrases()})
    assert page.evaluate("[isSecureContext, crypto.subtle]") == [False, None]
    yield page
    page.close()


@pytest.fixture(scope="module")
def rounds():
    dealers = PairsDealer(), PairsDealer("AS 2H 3D 4C 5S 6H 6D 7C 9S KH")
    return [steps for dealer in dealers for steps in rounds_of(generated_play(40, 60, dealer))]


def test_the_rounds_have_every_event_outcome_and_value_of_every_rule(rounds):
    events = [step.event for steps in rounds for step in steps]
    between_rounds = {e.TableOpened, e.ShuffleStarted, e.ShoeShuffled}
    assert {type(event) for event in events} == {*e.EVENTS} - between_rounds
    by_the_clock = {type(event) for event in events if getattr(event, "automatic", False)}
    assert by_the_clock >= {e.BetsClosed, e.BetsReturned, e.InsurancePassed, e.HandStood}
    settled = [steps[-1].table for steps in rounds if not steps[-1].table.voided]
    for name, values in VALUES.items():
        assert {getattr(table.game.rules, name) for table in settled} == set(values), name
    spots = [spot for table in settled for spot in table.spots]
    assert len({hand.outcome for spot in spots for hand in spot.hands}) == 6
    assert any(len(spot.hands) > 2 and spot.hands[0].split_ace for spot in spots)
    assert any(len({spot.player for spot in table.spots}) > 1 for table in settled)


def test_the_browser_finds_the_same_events_frames_and_legal_moves(page, rounds):
    found = page.evaluate(REFEREE, encode([as_served(steps) for steps in rounds]).decode())
    agreed = [{"result": "passed", "says": says} for says in ("play:passed", "shown:passed")]
    for steps, answer in zip(rounds, found, strict=True):
        assert answer == [*agreed, legal_moves(steps)], round_record(steps)


def test_changing_any_field_that_matters_fails(page):
    dealer = KeyedDealer(b"key", lambda: "nonce")
    fair = [
        steps
        for steps in rounds_of(generated_play(30, 30, dealer))
        if len(set(steps[0].table.shoe)) == 1 and len(steps) < 22
    ]
    # One short round for each of these events is enough, since every field is tried twice.
    kinds = e.HandDoubled, e.InsuranceTaken, e.StakesRefunded
    chosen = [
        min((steps for steps in fair if any(type(s.event) is kind for s in steps)), key=len)
        for kind in kinds
    ]
    result = page.evaluate(CHANGE_EVERY_FIELD, encode([as_served(s) for s in chosen]).decode())
    assert result["tried"] > 3000
    assert sorted(set(result["unnoticed"]) - IMMATERIAL) == []


def test_records_of_the_first_release_are_read_and_played_again(page):
    paths = sorted((TESTS / "promises" / "released").glob("*/*/round-*.json"))
    stored = [json.loads(path.read_text()) for path in paths]
    # Today's site adds the newer rules to such a record, but not to its events.
    served = [each | {"rules": as_json(msgspec.convert(each["rules"], Rules))} for each in stored]
    found = page.evaluate(
        """async (records) => {
          const { playAgain, unreadableField } = await import("/tables/proof/record.js");
          return records.map((record) => unreadableField(record) ?? playAgain(record).finding.says);
        }""",
        stored + served,
    )
    assert len(paths) >= 8
    assert found == ["play:passed"] * 2 * len(paths)


def test_the_hashes_match_the_published_vectors_and_pythons_at_every_length(page):
    def digests(pairs):
        return page.evaluate(
            """async (pairs) => {
              const { sha256, hmacSha256 } = await import("/tables/proof/sha256.js");
              const { hex } = await import("/tables/proof/draws.js");
              return pairs.map(([key, text]) => hex(key ? hmacSha256(key, text) : sha256(text)));
            }""",
            [[key and list(key), list(text)] for key, text in pairs],
        )

    # The examples of FIPS 180-2, then cases 1, 2 and 6 of RFC 4231.
    two_blocks = b"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq"
    long_key = b"\xaa" * 131, b"Test Using Larger Than Block-Size Key - Hash Key First"
    published = {
        (None, b"abc"): "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
        (None, two_blocks): "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1",
        (b"\x0b" * 20, b"Hi There"): (
            "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7"
        ),
        (b"Jefe", b"what do ya want for nothing?"): (
            "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"
        ),
        long_key: "60e431591ee0b67f0d8a26aacbf5b77f8e0bc6213728c5140546040f0ee37f54",
    }
    assert digests(published) == list(published.values())
    texts = [random.Random(length).randbytes(length) for length in range(130)]
    assert digests((None, t) for t in texts) == [hashlib.sha256(t).hexdigest() for t in texts]
    macs = [hmac.digest(text, text, "sha256").hex() for text in texts[1:]]
    assert digests((text, text) for text in texts[1:]) == macs


def test_the_browser_draws_the_published_vectors(page):
    lines = (TESTS / "tables" / "blackjack" / "cases" / "draws.jsonl").read_text().splitlines()
    for vector in map(json.loads, lines):
        drawn = page.evaluate(
            """async (v) => {
              const { commitmentOf, draw } = await import("/tables/proof/draws.js");
              const seeds = { seed: v.server_seed, clientSeeds: v.client_seeds };
              const cards = draw({ ...v, ...seeds, round: v.number }, v.expect.cards.length);
              return { commitment: commitmentOf(v.server_seed), cards };
            }""",
            vector,
        )
        assert drawn == vector["expect"]
