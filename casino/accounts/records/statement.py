"""Every movement of a player's chips, with the balance that it left."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from ledger import store
from ledger.chain import Entry
from ledger.models import Event
from ledger.wallets import events as e
from ledger.wallets.state import changes
from ledger.wallets.stream import WalletStream, read_wallet_state, wallet_stream
from tables.blackjack.state import round_id
from tables.reading.paging import Page, take
from tables.wording.wallets import movement_kind, movement_note

PAGE = 50
MOVEMENTS = [kind.type for kind in e.EVENTS if issubclass(kind, e.Movement)]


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


def _lines(entries: Iterable[Entry | Event]) -> Iterator[StatementLine]:
    for entry in entries:
        event = WalletStream.codec.decode(entry.type, entry.payload)
        if isinstance(event, e.AnyMovement):
            yield StatementLine(entry.version, entry.at, event)


def movements(player: int) -> QuerySet[Event]:
    return Event.objects.filter(stream=wallet_stream(player), type__in=MOVEMENTS)


def newest(player: int, before: int, count: int) -> Page[StatementLine]:
    rows = movements(player).filter(version__lt=before).order_by("-version")
    page = take(rows, count, lambda row: row.version)
    return Page(list(_lines(page.rows)), page.next)


def at_versions(player: int, versions: Iterable[int]) -> list[StatementLine]:
    return list(_lines(movements(player).filter(version__in=versions).order_by("version")))


def whole(player: int) -> Iterator[StatementLine]:
    """Every line of the statement up to the moment of the call, oldest first."""
    return _lines(store.read(wallet_stream(player), last=read_wallet_state(player).version))
