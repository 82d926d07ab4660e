"""Notes a table's side of its ties with a room: the orders that it took, and how it stood."""

from contextlib import suppress
from typing import get_args

from casino.proof.checks.fold import Fold
from casino.proof.checks.room_ties import FactsHeld, OrderTaken, Ties, digest_of
from ledger.codec import encode
from tables.blackjack.commands import Command, Play, RoomOrder
from tables.blackjack.state import Table
from tables.rooms.facts import facts_of

_ROOM_ORDERS = frozenset(get_args(RoomOrder))
_PLAY = frozenset([*get_args(Play), "time_out"])


class RoomTableNotes:
    """An audit reads a table from its start whenever its room has moved, so the counts agree."""

    def __init__(self, fold: Fold, ties: Ties) -> None:
        self._fold, self._ties = fold, ties
        self._orders = self._last_play = 0
        self._digest: bytes | None = None

    def after(self, command: Command | None, first: int, last: int, table: Table) -> None:
        """`first` and `last` are the versions of the command's events, which gave `table`."""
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
