"""Checks a round record by itself: its cards against its seed, its payouts, and its events."""

from collections import Counter
from datetime import datetime
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from casino.proof.checks.books import Books
from casino.proof.checks.findings import Check, Findings, UnusableError, field_text
from casino.proof.checks.fold import Fold
from casino.proof.checks.redeal import (
    NO_SEED,
    UNKNOWN_ENGINE,
    Redeal,
    is_a_shoe,
    is_known,
    is_one_round,
    opens,
)
from ledger import clock
from ledger.chain import Entry
from ledger.codec import encode, require_plain_keys
from ledger.refusals import RefusedError
from tables.blackjack.commands import ANSWERS, MOVES
from tables.blackjack.fair import Draws
from tables.blackjack.record import EndedHand, Evidence, round_record
from tables.blackjack.referee import Case, referee
from tables.blackjack.state import round_id
from tables.reading.stored_rounds import steps_of
from tables.streams.table import TableStream, table_stream

Moment = Annotated[datetime, Meta(tz=True)]


class _Seat(Struct):
    spot: int
    player: int


class _Envelope(Struct):
    version: Annotated[int, Meta(ge=1, le=2**31)]
    type: str
    at: Moment


class Record(Evidence, total=False):
    """A record as `verify` reads it. Another program may leave these fields out."""

    id: str | None
    game: str | None
    room: str | None
    seats: list[_Seat] | None
    ended_at: Moment | None
    events: list[msgspec.Raw] | None


def read_record(text: bytes) -> Record:
    try:
        record = msgspec.json.decode(text, type=Record)
        _tidy(record)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise UnusableError(f"This is neither a round record nor an export: {error}") from error
    return record


def _tidy(record: Record) -> None:
    """Forgives letter case and stray spaces, since a record may have been typed."""
    proof, hands = record["proof"], _hands(record)
    for cards in (record["dealer"], *(hand["cards"] for hand in hands)):
        cards[:] = [card.strip().upper() for card in cards]
    for hand in hands:
        hand["outcome"] = hand["outcome"] and hand["outcome"].strip().lower()
    proof["commitment"] = proof["commitment"].strip().lower()
    proof["server_seed"] = proof["server_seed"] and proof["server_seed"].strip().lower()
    record["cards"] = [card and card.strip().upper() for card in record["cards"]]
    record["moves"] = [move.strip().lower() for move in record["moves"]]
    record.setdefault("engine", 1)
    if unknown := [move for move in record["moves"] if move not in (*ANSWERS, *MOVES)]:
        raise ValueError(f"{unknown[0]!r}, in `moves`, is not a move")


def _hands(record: Record) -> list[EndedHand]:
    return [hand for spot in record["spots"] for hand in spot["hands"]]


def check_record(record: Record) -> Findings:
    check = _RecordCheck(record)
    check.cards()
    if record["status"] == "settled":
        check.payouts()
    else:
        check.refund()
    if events := record.get("events"):
        check.events(events)
    else:
        check.findings.doubt("Who played, and when: the record has no events")
    check.findings.doubt(
        "That this commitment, shoe and rules are those that the table showed before the bets: "
        "compare them with what you saw"
    )
    check.findings.doubt("That the round is in the ledger and its wallets: that takes an export")
    return check.findings


class _RecordCheck:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._stream = table_stream(record["table"])
        self.findings = Findings()

    def cards(self) -> None:
        record, proof, decks = self._record, self._record["proof"], self._record["rules"].decks
        name = round_id(record["table"], record["number"])
        if record.get("id") not in (None, name):
            # The id takes no part in the deal, and other programs may name rounds otherwise.
            self.findings.doubt(f"The record's id: its cards are those of round {name}")
        if proof["server_seed"] is None and record["status"] == "voided":
            self.findings.doubt(NO_SEED, name)
        elif not opens(proof["server_seed"] or "", proof["commitment"]):
            self._fault("proof", "The seed's SHA-256 is not the commitment.")
        elif not is_a_shoe(proof["shoe"], decks) or len(record["cards"]) > 52 * decks:
            self._fault("proof", f"The shoe and the cards are not those of {decks} decks.")
        elif len(proof["client_seeds"]) != len(record["bets"]):
            self._fault("proof", "There is not one client seed for each bet.")
        else:
            seed, seeds = bytes.fromhex(proof["server_seed"] or ""), ",".join(proof["client_seeds"])
            draws = Draws(seed, record["table"], record["number"], seeds, proof["shoe"], decks)
            for index, card in enumerate(record["cards"]):
                if card != draws[index]:
                    problem = f"`cards[{index}]` is {card}, but the seed gives {draws[index]}."
                    self._fault("proof", problem)

    def payouts(self) -> None:
        record = self._record
        if not is_known(record["engine"]):
            self._fault("format", UNKNOWN_ENGINE.format(record["engine"]))
            return
        cards = [card or "" for card in record["cards"]]
        try:
            result = referee(
                Case(record["bets"], cards, record["moves"], record["rules"]), record["engine"]
            )
        except RefusedError as error:
            self._fault("play", f"These bets, cards and moves are no round of this game. {error}")
            return
        if (used := result.pop("cards_used")) != len(cards):
            self._fault("play", f"The record has {len(cards)} cards, but the round takes {used}.")
        self._compare(result, "playing its cards and moves gives")

    def refund(self) -> None:
        record = self._record
        hands = _hands(record)
        if any(spot["net"] for spot in record["spots"]) or any(hand["outcome"] for hand in hands):
            self._fault("play", "A voided round has no outcome, and no one wins or loses by it.")
        if record["bets"] != [spot["bet"] for spot in record["spots"]]:
            self._fault("play", "`bets` and `spots` disagree.")
        shown = Counter(record["dealer"] + [card for hand in hands for card in hand["cards"]])
        if shown != Counter(filter(None, record["cards"])):
            self._fault("play", "The hands do not hold the cards that were drawn.")
        if not record.get("events"):
            self.findings.doubt("The moves of a voided round: only its events say where it stopped")

    def events(self, published: list[msgspec.Raw]) -> None:
        entries = [self._entry(position, text) for position, text in enumerate(published)]
        if not is_one_round(entries):
            self._fault("play", "The events do not run from one round's opening to its end.")
            return
        fold = Fold(self._stream, self.findings, entries[0].version - 1, None)
        earlier_faults = self.findings.fault_count
        Redeal(fold, Books(), one_round=True).read(entries)
        if self.findings.fault_count == earlier_faults:
            steps = steps_of(self._record["table"], entries)
            told = {"engine": 1, "room": None, **round_record(steps)}
            self._compare(told | {"ended_at": clock.to_datetime(entries[-1].at)}, "its events give")

    def _entry(self, position: int, text: msgspec.Raw) -> Entry:
        """Rebuilds the event as it was stored, even if its JSON has been reformatted since."""
        try:
            envelope = msgspec.json.decode(text, type=_Envelope)
            event = TableStream.codec.decode(envelope.type, written := bytes(text).decode())
            require_plain_keys(written, event, beside=_Envelope.__struct_fields__)
            at = clock.from_datetime(envelope.at)
            clock.to_datetime(at)  # A zone's offset can put a date beyond the calendar.
        except KeyError as error:
            message = f"`events[{position}]` is of a type that this release does not know: {error}"
            raise UnusableError(message) from error
        except (ValueError, msgspec.DecodeError, OverflowError, RecursionError) as error:
            raise UnusableError(f"`events[{position}]` cannot be read: {error}") from error
        return Entry(self._stream, envelope.version, event.type, at, encode(event).decode(), b"")

    def _compare(self, due: dict[str, Any], source: str) -> None:
        for name, value in due.items():
            stated = self._record.get(name)
            if stated is None or stated == value:
                continue
            if found := _first_difference(name, _plain(stated), _plain(value)):
                self._fault("play", "`{}` is {}, but {source} {}.".format(*found, source=source))

    def _fault(self, check: Check, message: str) -> None:
        self.findings.fault(check, message, self._stream, round=self._record["number"])


def _plain(value: object) -> Any:
    return msgspec.json.decode(encode(value))


def _first_difference(path: str, stated: Any, due: Any) -> tuple[str, str, str] | None:
    """The path at which two JSON values first differ, and what each has there.

    A field that only `due` has is ignored, since a later release may have added it.
    """
    if isinstance(stated, dict) and isinstance(due, dict):
        parts = [(f"{path}.{key}", value, due.get(key)) for key, value in stated.items()]
    elif isinstance(stated, list) and isinstance(due, list) and len(stated) == len(due):
        parts = [(f"{path}[{index}]", value, due[index]) for index, value in enumerate(stated)]
    elif stated == due:
        return None
    else:
        name = path.rpartition(".")[2].partition("[")[0]
        return path, field_text(name, stated), field_text(name, due)
    return next(filter(None, (_first_difference(*part) for part in parts)), None)
