"""Decides a room's stored commands again, and notes what they say of its tables."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from casino.proof.checks.findings import in_chips
from casino.proof.checks.fold import Fold
from casino.proof.checks.redeal import by_command, difference
from casino.proof.checks.room_ties import FactsCited, OrderGiven, Ties, digest_of
from ledger.chain import Entry
from ledger.codec import encode
from ledger.refusals import RefusedError
from ledger.store import LAST_VERSION
from tables.blackjack.commands import Command as TableCommand
from tables.rooms import events as e
from tables.rooms.commands import TableFacts
from tables.rooms.decide import decide
from tables.rooms.orders import in_sequence, orders_for
from tables.rooms.state import Standing
from tables.rooms.stream import RoomStream

Stored = Sequence[tuple[Entry, e.AnyEvent]]  # One command's events.

KEPT_OUT = "That members whom a room kept out had a break, a suspension or a closed account"


class RoomCheck:
    """A room is always checked from its start, because its orders are counted from the first."""

    def __init__(self, fold: Fold, stream: RoomStream, ties: Ties) -> None:
        self._fold, self._stream, self._ties = fold, stream, ties
        self._orders: Counter[str] = Counter()

    def read(self, entries: Iterable[Entry]) -> None:
        for stored in by_command(self._fold.events(entries)):
            first, cause = stored[0]
            # A broken stream may lack events, so its state means nothing.
            if not self._fold.broken:
                self._decide(stored)
            seen = cause.command.tables if cause.command else ()
            self._note_facts(first.version, seen)
            orders = []
            for entry, event in stored:
                if self._fold.absorb(entry, event):
                    orders += orders_for(self._stream.state, event)
                if entry.version > self._fold.booked_version:
                    self._note_event(event)
            self._note_orders(first.version, in_sequence(orders), seen)

    def _decide(self, stored: Stored) -> None:
        (first, cause), room = stored[0], self._stream.state
        command = cause.command
        if command is None:
            problem = f"No command caused this {first.type} event."
        elif tuple(facts.id for facts in command.tables) != room.tables:
            problem = f"This `{command.type}` does not record exactly the room's own tables."
        elif command.game and room.version and command.game.name != room.game:
            problem = f"This `{command.type}` names another game than the room's."
        else:
            try:
                events = decide(room, command, first.at)
            except RefusedError as error:
                problem = f"The room refuses this `{command.type}`: {error}"
            except Exception as error:
                # The room trusts its state and its facts, which here may be forged.
                problem = f"This `{command.type}` cannot be decided again ({error!r})."
            else:
                self._compare(stored, events)
                return
        self._fold.fault("room", problem, first.version)

    def _compare(self, stored: Stored, events: Sequence[e.AnyEvent]) -> None:
        for position, (found, due) in enumerate(zip_longest(stored, events)):
            if found is None:
                problem = f"A {due.type} event is missing here."
            elif due is None:
                problem = f"No command caused this {found[0].type} event."
            elif found[1] != due or found[0].at != stored[0][0].at:
                problem = _difference(found[1], due)
            else:
                continue
            self._fold.fault("room", problem, stored[0][0].version + position)
            return

    def _note_event(self, event: e.AnyEvent) -> None:
        if type(event) is e.RoomEnded:
            self._ties.results += 1
        elif type(event) is e.MemberLeft and event.why == "excluded":
            self._fold.findings.doubt(KEPT_OUT, f"player {event.player} in {self._fold.name}")

    def _note_facts(self, version: int, seen: Sequence[TableFacts]) -> None:
        if version > self._fold.booked_version:
            self._ties.cited += [
                FactsCited(
                    facts.id,
                    _version_of(facts),
                    digest_of(facts, self._orders[facts.id]),
                    self._fold.name,
                    version,
                )
                for facts in seen
            ]

    def _note_orders(
        self, version: int, orders: Sequence[tuple[str, TableCommand]], seen: Sequence[TableFacts]
    ) -> None:
        versions = {facts.id: _version_of(facts) for facts in seen}
        for table, order in orders:
            self._orders[table] += 1
            if version > self._fold.booked_version:
                number, text, name = self._orders[table], encode(order).decode(), self._fold.name
                self._ties.given.append(
                    OrderGiven(table, number, text, name, version, versions.pop(table, None))
                )


def _version_of(facts: TableFacts) -> int:
    """A forged version may be too large for a database to compare."""
    return min(max(facts.version, 0), LAST_VERSION)


def _difference(stored: e.AnyEvent, due: e.AnyEvent) -> str:
    if type(stored) is e.RoomEnded and type(due) is e.RoomEnded:
        for theirs, ours in zip_longest(stored.standings, due.standings):
            if theirs != ours:
                return f"These standings have {_text(theirs)}, where the stacks give {_text(ours)}."
    return difference(stored, due)


def _text(standing: Standing | None) -> str:
    if standing is None:
        return "no one"
    return f"player {standing.player} in place {standing.place} with {in_chips(standing.chips)}"
