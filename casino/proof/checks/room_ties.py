"""Checks that tables took the orders that their room gave, and were as the room recorded."""

from contextlib import suppress
from hashlib import blake2b
from typing import NamedTuple, get_args

from msgspec import Struct
from msgspec.structs import replace

from casino.proof.checks.findings import Findings
from casino.proof.checks.fold import Fold
from casino.proof.reporting import counted
from casino.proof.scratch import Scratch
from ledger.codec import encode
from tables.blackjack.commands import Command, Play, RoomOrder
from tables.blackjack.state import Table
from tables.rooms.commands import TableFacts, facts_of
from tables.streams.table import table_stream


class OrderGiven(NamedTuple):
    table_id: str
    number: int  # Each table's orders are counted from its opening.
    command: str
    stream: str
    version: int
    # The table's version that the room saw is kept only with a command's first order to that table.
    seen_version: int | None


class OrderTaken(NamedTuple):
    table_id: str
    number: int
    command: str
    version: int
    last_play: int  # The version at which a player or the clock last moved the table before it.


class FactsCited(NamedTuple):
    table_id: str
    table_version: int
    digest: bytes
    stream: str
    version: int


class FactsHeld(NamedTuple):
    """What was true of a table from this version until the next of these rows."""

    table_id: str
    version: int
    digest: bytes | None  # None after the table's last event.


class Ties(Struct):
    """What the rooms and the tables of one part of the ledger say of each other."""

    given: list[OrderGiven] = []
    taken: list[OrderTaken] = []
    cited: list[FactsCited] = []
    held: list[FactsHeld] = []
    results: int = 0  # How many rooms' final standings were checked.


def digest_of(facts: TableFacts, orders: int) -> bytes:
    """The digest includes the count of orders, so a room cannot cite a state from before one."""
    return blake2b(encode((replace(facts, version=0), orders)), digest_size=20).digest()


_COLUMNS = {
    "given": OrderGiven._fields,
    "taken": OrderTaken._fields,
    "cited": FactsCited._fields,
    "held": FactsHeld._fields,
}
# One wrong order shifts all those after it, so each query gives only a table's first fault.
_NOT_GIVEN = """
    SELECT table_id, min(taken.version), command FROM taken
    LEFT JOIN given USING (table_id, number, command) WHERE stream IS NULL GROUP BY table_id"""
_NOT_TAKEN = """
    SELECT table_id, min(given.version), stream, command FROM given
    LEFT JOIN taken USING (table_id, number, command) WHERE last_play IS NULL GROUP BY table_id"""
_STALE = """
    SELECT table_id, min(given.version), stream, seen_version, last_play FROM given
    JOIN taken USING (table_id, number, command) WHERE seen_version < last_play GROUP BY table_id"""
_UNTRUE = """
    SELECT table_id, min(version), stream, table_version FROM cited WHERE digest IS NOT (
        SELECT digest FROM held WHERE table_id = cited.table_id AND version <= cited.table_version
        ORDER BY version DESC LIMIT 1
    ) GROUP BY table_id"""


class SeenTies:
    """Gathers every part's ties, because a room and its tables are checked in different parts."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch, self._results = scratch, 0
        scratch.create(_COLUMNS)

    def add(self, ties: Ties) -> None:
        self._results += ties.results
        for name in _COLUMNS:
            self._scratch.add(name, getattr(ties, name))

    def report(self, findings: Findings) -> None:
        for name, columns in _COLUMNS.items():
            self._scratch.index(name, columns[:2])
        rows = self._scratch.execute
        for table, version, command in rows(_NOT_GIVEN):
            message = f"No room gave this table this order: {command}"
            findings.fault("room", message, table_stream(table), version)
        for table, version, stream, command in rows(_NOT_TAKEN):
            message = f"Table {table} did not take the order that this calls for: {command}"
            findings.fault("room", message, stream, version)
        for table, version, stream, seen, last_play in rows(_STALE):
            message = (
                f"This goes by version {seen} of table {table}, "
                f"which had been played on to version {last_play}."
            )
            findings.fault("room", message, stream, version)
        for table, version, stream, seen in rows(_UNTRUE):
            message = (
                f"What this records of table {table}, at version {seen}, "
                "does not follow from that table's rounds."
            )
            findings.fault("room", message, stream, version)

    def report_results(self, findings: Findings) -> None:
        """Call this after every other check, since a fault in any round could affect a standing."""
        if self._results and not findings.fault_count:
            rooms = counted(self._results, "room")
            findings.coverage.append(f"The final standings of {rooms} follow from the rounds.")


_ROOM_ORDERS = frozenset(get_args(RoomOrder))
_PLAY = frozenset([*get_args(Play), "time_out"])


class RoomTableNotes:
    """Notes the orders that a table took and the states that it had, to compare with its room.

    An audit reads a table from its start whenever its room has moved, so both count the orders
    alike.
    """

    def __init__(self, fold: Fold, ties: Ties) -> None:
        self._fold, self._ties = fold, ties
        self._orders = self._last_play = 0
        self._digest: bytes | None = None

    def after(self, command: Command | None, first: int, last: int, table: Table) -> None:
        """Notes one command, whose events run from version `first` to `last` and gave `table`."""
        if command and _is_a_rooms_order(command, table):
            self._orders += 1
            if first > self._fold.booked_version:
                text = encode(command).decode()
                self._ties.taken.append(
                    OrderTaken(table.id, self._orders, text, first, self._last_play)
                )
        elif command and command.type in _PLAY:
            self._last_play = last
        if table.seating:
            digest = None
            with suppress(Exception):  # A forged state can fail in any way, and then has no facts.
                digest = digest_of(facts_of(table), self._orders)
            self._hold(table.id, last, digest)

    def finish(self, table: Table) -> None:
        self._hold(table.id, self._fold.version + 1, None)

    def _hold(self, table: str, version: int, digest: bytes | None) -> None:
        if digest != self._digest:
            self._digest = digest
            self._ties.held.append(FactsHeld(table, version, digest))


def _is_a_rooms_order(command: Command, table: Table) -> bool:
    if command.type in _ROOM_ORDERS or command.seating or command.scope == "room":
        return True
    return command.scope == "closed" and table.seating is not None
