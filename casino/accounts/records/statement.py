"""Every movement of a player's chips, with the balance that it left."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ledger import store
from ledger.chain import Entry
from ledger.wallets import events as e
from ledger.wallets.state import changes
from ledger.wallets.stream import WalletStream, read_wallet_state, wallet_stream
from tables.blackjack.state import round_id
from tables.reading.paging import Page, first_of
from tables.wording.wallets import movement_kind, movement_note

PAGE = 50


class StatementLine(NamedTuple):
    version: int
    at: int
    event: e.AnyMovement

    @property
    def amount(self) -> int:
        return changes(self.event)[0]

    @property
    def round(self) -> str | None:
        if isinstance(self.event, e.Payment):
            return round_id(self.event.table, self.event.round)
        return self.event.round if isinstance(self.event, e.BalanceAdjusted) else None

    @property
    def kind(self) -> str:
        return movement_kind(self.event)

    @property
    def note(self) -> str:
        return movement_note(self.event)


def read(entries: Iterable[Entry]) -> Iterator[StatementLine | Entry]:
    """The line of each event that moved chips. A damaged event is given as it is stored."""
    for entry in entries:
        try:
            event = WalletStream.codec.decode(entry.type, entry.payload)
        except (LookupError, ValueError):
            yield entry
        else:
            if isinstance(event, e.AnyMovement):
                yield StatementLine(entry.version, entry.at, event)


def _lines(entries: Iterable[Entry]) -> Iterator[StatementLine]:
    return (line for line in read(entries) if isinstance(line, StatementLine))


def movements(player: int, before: int, count: int) -> Page[Entry]:
    """A page of the events that moved chips, newest first."""
    return first_of(store.read_back(wallet_stream(player), before - 1, e.MOVEMENT_TYPES), count)


def newest(player: int, before: int, count: int) -> Page[StatementLine]:
    """A page of the statement, newest first, without any line that cannot be read."""
    page = movements(player, before, count)
    return Page(list(_lines(page.rows)), page.next)


def at_versions(player: int, versions: Iterable[int]) -> list[StatementLine]:
    places = [(wallet_stream(player), version) for version in sorted(versions)]
    return list(_lines(store.read_each(places)))


def whole(player: int) -> Iterator[StatementLine | Entry]:
    """Every line of the statement up to the moment of the call, oldest first."""
    return read(store.read(wallet_stream(player), last=read_wallet_state(player).version))
