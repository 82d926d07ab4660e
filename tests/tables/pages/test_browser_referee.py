"""The browser's referee against the server's game, on generated rounds, with no site.

Rules and events are found from their declarations. So a new one is played here, and these tests
fail until tables/static/tables/proof/ knows it.
"""

import gzip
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
from tables.blackjack.record import Step, fold, round_record
from tables.blackjack.rules import Rules
from tables.models.table_states import CODEC
from tables.pages import replay
from tables.pages.phrases import phrases, verify_phrases
from tables.wording.amounts import chips
from tests.support.bare_page import as_json, bare_page
from tests.support.generated_play import VALUES, PairsDealer, generated_play, generated_room_play

TESTS = Path(__file__).parents[2]
NAMES = {1: "Ann", 2: "Bob", 3: "Cy"}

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

PLAY_AGAIN = """async (records) => {
  const { playAgain, unreadableField } = await import("/tables/proof/record.js");
  return records.map((record) => unreadableField(record) ?? playAgain(record).finding.says);
}"""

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
  const triedInPage = new Set();
  let tried = 0;
  for (const round of JSON.parse(rounds)) {
    const verdict = () => checkRound(JSON.stringify(round.record), null, round.page).verdict;
    if (verdict() !== "partly") return { honest: round.record.id };
    (function walk(holder, path) {
      for (const [key, value] of Object.entries(holder)) {
        if (path.endsWith("shoe") && key > 0) break;
        const place = Array.isArray(holder) ? path : `${path}.${key}`;
        // Every frame of a replay has the same fields, so each is tried only where it first appears.
        const repeated = place.startsWith(".page") && triedInPage.has(place);
        triedInPage.add(place);
        for (const other of repeated ? [] : [changed(value), undefined]) {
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


def records_in(lines):
    """Each line is a row of a stored ledger, or a line of an export."""
    rounds = {}
    for line in map(json.loads, lines.splitlines()):
        row = [*line.values()] if isinstance(line, dict) else line[1:]
        if not str(row[0]).startswith("table:"):
            continue
        stream, version, kind, at, payload, _ = row
        if kind in ("table_opened", "round_opened"):
            rounds[stream] = version, []
        first_version, events = rounds[stream]
        events.append((CODEC.decode(kind, payload), at))
        if kind in ("round_settled", "round_voided"):
            yield record_of(list(fold(stream.removeprefix("table:"), first_version, events)))


def record_of(steps):
    events = [
        {"version": table.version, "type": event.type, "at": clock.iso(at), **as_json(event)}
        for event, at, table in steps
    ]
    return {**round_record(steps), "ended_at": events[-1]["at"], "events": events}


def as_served(steps):
    """The round's record, and its replay as the first player would get it."""
    record, ended = record_of(steps), steps[-1].table
    seat = 1 if any(spot.player == 1 for spot in ended.spots) else None
    names = {player: NAMES[player] for step in steps for player in step.table.holders.values()}
    page = replay.playback(steps, names, seat)
    page |= {"address": record["id"], "heading": str(ended.round)}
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
    plays = [generated_play(25, 60, dealer) for dealer in dealers]
    plays += [generated_room_play(30, 40, dealer) for dealer in dealers]
    return [steps for play in plays for steps in rounds_of(play)]


def test_the_rounds_have_every_event_outcome_and_value_of_every_rule(rounds):
    events = [step.event for steps in rounds for step in steps]
    between_rounds = {e.TableOpened, e.ShuffleStarted, e.ShoeShuffled, e.WaitEnded}
    assert {type(event) for event in events} == {*e.EVENTS} - between_rounds
    by_the_clock = {type(event) for event in events if getattr(event, "automatic", False)}
    assert by_the_clock >= {
        e.BetPlaced,
        e.BetsClosed,
        e.BetsReturned,
        e.InsurancePassed,
        e.HandStood,
    }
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
    assert result["tried"] > 1000
    assert sorted(set(result["unnoticed"]) - IMMATERIAL) == []


def test_records_of_the_first_release_are_read_and_played_again(page):
    paths = sorted((TESTS / "promises" / "released").glob("*/*/round-*.json"))
    stored = [json.loads(path.read_text()) for path in paths]
    # Today's site adds the newer rules to such a record, but not to its events.
    served = [each | {"rules": as_json(msgspec.convert(each["rules"], Rules))} for each in stored]
    assert len(paths) >= 8
    assert page.evaluate(PLAY_AGAIN, stored + served) == ["play:passed"] * 2 * len(paths)


def test_every_round_of_the_stored_ledgers_is_played_again(page):
    """The real writer made these, so they have restores, lost seeds and clocks that went back."""
    ledgers = [path.read_bytes() for path in (TESTS / "casino" / "proof").glob("format-*.jsonl")]
    for path in (TESTS / "promises" / "released").glob("*/*/export.jsonl.gz"):
        ledgers.append(gzip.decompress(path.read_bytes()))
    records = [record for ledger in ledgers for record in records_in(ledger)]
    assert any(record["proof"]["server_seed"] is None for record in records)
    assert page.evaluate(PLAY_AGAIN, as_json(records)) == ["play:passed"] * len(records)


def test_a_round_that_agrees_with_itself_but_breaks_a_rule_is_refused(page, rounds):
    def forged(kind, change):
        steps = next(s for s in rounds if any(kind(step.event) for step in s))
        record = as_json(as_served(steps)["record"])
        record["proof"] |= {"commitment": "ab" * 32, "server_seed": "cd" * 32}
        index = next(n for n, step in enumerate(steps) if kind(step.event))
        change(record["events"], index)
        return record

    def too_early(events, index):
        events[index]["at"] = events[index - 1]["at"]

    def stale(events, index):
        events[index]["command"]["version"] = events[0]["version"]

    records = [
        forged(lambda event: isinstance(event, e.HandStood) and event.automatic, too_early),
        forged(lambda event: isinstance(event, e.InsurancePassed) and event.automatic, too_early),
        forged(lambda event: isinstance(event, e.HandHit), stale),
        *(
            forged(
                lambda event: isinstance(event, e.BetPlaced),
                lambda events, _, rule=rule: events[0]["rules"].update(rule),
            )
            for rule in ({"min_bet": 1100}, {"max_bet": 400}, {"spots_per_player": 0})
        ),
    ]
    assert page.evaluate(PLAY_AGAIN, records) == ["play:refused"] * len(records)


def test_a_rooms_round_that_breaks_its_seating_is_refused(page, rounds):
    def forged(automatic, change):
        steps = next(
            steps
            for steps in rounds
            if steps[0].table.in_tournament
            and isinstance(steps[1].event, e.BetPlaced)
            and steps[1].event.automatic == automatic
        )
        record = as_json(as_served(steps)["record"])
        record["proof"] |= {"commitment": "ab" * 32, "server_seed": "cd" * 32}
        opening, bet, *_, ending = record["events"]
        opening["commitment"], ending["seed"] = "ab" * 32, "cd" * 32
        [member] = [m for m in opening["seating"]["members"] if m["player"] == bet["player"]]
        change(opening, bet, member)
        return record

    records = [
        forged(True, lambda opening, bet, member: None),
        forged(True, lambda opening, bet, member: bet.update(at=opening["at"])),
        forged(True, lambda opening, bet, member: opening["seating"].update(rounds_left=None)),
        forged(False, lambda opening, bet, member: member.update(stack=bet["amount"] - 1)),
        forged(False, lambda opening, bet, member: member.update(spot=member["spot"] % 7 + 1)),
        forged(False, lambda opening, bet, member: member.update(player=9)),
    ]
    assert page.evaluate(PLAY_AGAIN, records) == ["play:passed"] + ["play:refused"] * 5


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
