"""Every movement of a player's chips, with the balance that it left."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, assert_never

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from ledger import store
from ledger.chain import Entry
from ledger.models import Event
from ledger.wallets import events as e
from ledger.wallets.state import changes
from ledger.wallets.stream import WalletStream, read_wallet_state, wallet_stream
from tables.blackjack.state import round_id
from tables.reading.paging import Page, take
from tables.wording.amounts import chips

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
        match self.event:
            case e.ChipsIssued(why=why):
                return _("Welcome chips") if why == "welcome" else _("Top-up")
            case e.StakeHeld():
                return _("Stake placed")
            case e.StakeReturned():
                return _("Stake returned")
            case e.StakeSettled(amount=paid):
                return _("Payout") if paid else _("No payout")
            case e.BalanceAdjusted():
                return _("Adjustment")
        assert_never(self.event)

    @property
    def note(self) -> str:
        if isinstance(self.event, e.StakeSettled):
            return _("on a stake of %(stake)s") % {"stake": chips(self.event.stake)}
        return self.event.reason if isinstance(self.event, e.BalanceAdjusted) else ""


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
