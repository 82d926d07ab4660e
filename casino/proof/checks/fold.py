"""Follows one stream's chain and folds its events, trusting none of them."""

import re
import struct
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from casino.proof.checks.findings import Check, Findings
from ledger import packs
from ledger.chain import GENESIS, Entry, link
from ledger.codec import require_plain_keys
from ledger.sql import Writes
from ledger.stream import Stream
from ledger.wallets.stream import StackStream, WalletStream
from tables.blackjack import events as e
from tables.rooms.state import ROOM_ID
from tables.rooms.stream import RoomStream
from tables.streams.casino import CASINO, CasinoStream
from tables.streams.game import GameStream
from tables.streams.table import TableStream


class Bookmark(Struct, array_like=True):
    """A place from which a stream's check can go on, with all that it knew there."""

    version: int
    hash: bytes
    at: int
    state: Raw  # The stream's own state. It is folded from stored events, so it holds no secret.
    memory: Raw  # Whatever else the check of this kind of stream remembers.
    # For each table of sums, the key and amounts of each row that is still being added to.
    sums: dict[str, list[tuple[tuple[str | int, ...], tuple[int, ...]]]]


class StreamMark(Struct, array_like=True):
    version: int
    hash: bytes
    chips: dict[str, int]  # What the stream adds to each account of the books, in cents.
    # The bookmark is earlier than `version` if a round was in play, since that round's seed was not
    # yet public. A stream with no bookmark is read from its start.
    bookmark: Bookmark | None


# How many events' rows may gather in memory before `on_window` is asked to take them.
WINDOW = 10_000
ENDINGS = (e.RoundSettled, e.RoundVoided)
_PLAYER = "0|-?[1-9][0-9]{0,18}"


def blank(name: str, writes: Writes) -> Stream[Any, Any] | None:
    """An empty stream of the kind that the name calls for, or None if the name is invalid."""
    kind, colon, key = name.partition(":")
    if kind == "table" and colon:
        return TableStream.blank(key, writes)
    if kind == "wallet" and re.fullmatch(_PLAYER, key):
        return WalletStream.blank(int(key), writes)
    if kind == "stack" and (named := re.fullmatch(f"([^:]+):({_PLAYER})", key)):
        return StackStream(named[1], int(named[2]), writes)
    if kind == "room" and re.fullmatch(ROOM_ID, key):
        return RoomStream.blank(key, writes)
    if kind == "game" and colon:
        return GameStream.blank(key, writes)
    return CasinoStream.blank(name, writes) if name == CASINO else None


class Fold:
    def __init__(
        self, name: str, findings: Findings, version: int = 0, hash: bytes | None = GENESIS
    ) -> None:
        """Starts after `version`. With no `hash`, the events have none either, as in a record."""
        self.name, self.findings = name, findings
        self.version, self.hash, self.at = version, hash, 0
        self.writes = Writes()
        self.stream = blank(name, self.writes)
        self.on_window: Callable[[Fold], object] = Fold.drop_rows
        self.broken = False  # Set once the chain or the fold fails. Its rows then mean nothing.
        self.round = 0
        self.chips: Counter[str] = Counter()  # What the stream adds to each account of the books.
        # An earlier audit has booked the events up to this version. They may be checked again, but
        # must not be counted again.
        self.booked_version = 0
        self.bookmark: Bookmark | None = None
        # A check calls this at the last place from which a later audit could resume, and passes
        # what it would need to remember there.
        self.on_rest: Callable[[Fold, object], object] = lambda fold, memory: None
        self._between_rounds = False
        self._damage = ""  # What was last found wrong with a pack.

    def fault(self, check: Check, message: str, version: int, round: int | None = None) -> None:
        self.findings.fault(check, message, self.name, version, round or self.round or None)

    def drop_rows(self) -> None:
        self.writes.rows.clear()
        self.writes.sums.clear()

    def read(self, entries: Iterable[Entry]) -> None:
        for entry, event in self.events(entries):
            self.absorb(entry, event)

    def events(self, entries: Iterable[Entry]) -> Iterator[tuple[Entry, Any]]:
        """Yields each readable event, decoded. The caller must `absorb` each one."""
        for count, entry in enumerate(entries, 1):
            self.findings.events += 1
            if not count % WINDOW:
                self.on_window(self)
            if self.follow(entry) and (event := self._decode(entry)) is not None:
                yield entry, event

    def follow(self, entry: Entry) -> bool:
        """Checks one link, then goes on from the stored hash, so one altered event is one fault."""
        _, version, kind, at, payload, stored = entry
        if kind == packs.DAMAGED:
            # A damaged pack is reported once, not for each of its events.
            if payload != self._damage:
                self._break("chain", packs.problem_of(entry), version)
            self.version, self.hash, self._damage = version, stored, payload
            return False
        try:
            computed = link(self.hash or b"", self.name, version, kind, at, payload.encode())
        except (struct.error, AttributeError, UnicodeError):
            self._break("format", "A field of this event has the wrong type.", self.version + 1)
            return False
        hashed = self.hash is not None
        if version != self.version + 1:
            self._break_sequence(version)
        elif hashed and computed != stored:
            message = f"The hash does not follow from this {kind} event and the one before it."
            self._break("chain", message, version, opening=kind == e.RoundOpened.type)
        elif at < self.at:
            self._break("chain", "This event is dated before the one that it follows.", version)
        self.version, self.at = version, at
        if hashed:
            self.hash = stored if type(stored) is bytes else computed
        return True

    def absorb(self, entry: Entry, event: Any, state: Any = None) -> bool:
        """Folds the event into the stream, and returns whether that succeeded."""
        stream = self.stream
        if stream is None:
            return False
        try:
            if state is None and type(stream) is TableStream and stream.version + 1 < entry.version:
                stream.state = replace(stream.state, version=entry.version - 1)
            stream.absorb(entry, event, state)
        except Exception as error:
            # Folding checks nothing, so a forged event can make it fail in any way.
            if not self.broken:
                message = f"This {entry.type} event cannot follow those before it ({error})."
                self._break("play", message, entry.version)
            return False
        return True

    def _decode(self, entry: Entry) -> Any:
        if self.stream is None:
            if not self.broken:
                self._break("format", "No stream may have this name.", entry.version)
            return None
        try:
            event = self.stream.codec.decode(entry.type, entry.payload)
            require_plain_keys(entry.payload, event)
        except KeyError:
            problem = "is of a type that this release does not know"
        except (msgspec.DecodeError, RecursionError) as error:
            problem = f"cannot be read ({error})"
        else:
            if type(event) is e.RoundOpened:
                self.round, self._between_rounds = event.round, False
            elif type(event) in ENDINGS:
                self._between_rounds = True
            return event
        self._break("format", f"This {entry.type} event {problem}.", entry.version)
        return None

    def _break_sequence(self, version: int) -> None:
        first, last = self.version + 1, version - 1
        if last < first:
            self._break("chain", f"This event comes after version {self.version}.", version)
        else:
            missing = "This event is" if first == last else f"Versions {first} to {last} are"
            self._break("chain", f"{missing} missing.", first, opening=True)

    def _break(self, check: Check, message: str, version: int, *, opening: bool = False) -> None:
        self.broken = True
        self.fault(check, message, version, self.round + (opening and self._between_rounds))
