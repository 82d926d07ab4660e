"""The period statement, from three sources that must agree: wallets, the cashier and the tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from django.db import connection
from django.db.models import Q, Sum
from msgspec import Struct

from casino.accounts.records.statement import MOVEMENTS
from casino.console.queries import totals
from casino.console.queries.stored import DAMAGE
from casino.console.queries.totals import Figures, Period
from ledger import store
from ledger.chain import Entry
from ledger.models import NotableEvent, Wallet
from ledger.wallets.events import BalanceAdjusted, ChipsIssued, ChipsTransferred
from ledger.wallets.stream import WalletStream, wallet_stream
from tables.reading.rollups import BY_CASHIER

_WALLETS_AT_ONCE = 500
_FIRST_EVENTS = (ChipsIssued.type, ChipsTransferred.type)


class ChipsOwed(Struct):
    balance: int = 0
    held: int = 0
    unreadable: list[str] = []  # The events that would have stated a wallet's chips.

    @property
    def total(self) -> int:
        return self.balance + self.held


def owed_before(moment: int, players: Q) -> ChipsOwed:
    """Sums what players were owed just before `moment`.

    A wallet that has not been used since still holds that amount, and one that was opened since
    held nothing, so only the others' events are searched.
    """
    wallets = Wallet.objects.filter(players)
    resting = wallets.filter(at__lt=moment)
    owed = ChipsOwed(
        **resting.aggregate(balance=Sum("balance", default=0), held=Sum("held", default=0))
    )
    used_since = wallets.filter(at__gte=moment).values_list("player_id")
    opened_since = NotableEvent.objects.filter(type__in=_FIRST_EVENTS, at__gte=moment, version=1)
    searched = used_since.difference(opened_since.values_list("player_id")).iterator()
    while streams := [wallet_stream(player) for [player] in islice(searched, _WALLETS_AT_ONCE)]:
        for movement in _last_movements(streams, moment):
            try:
                stated = WalletStream.codec.decode(movement.type, movement.payload)
                owed.balance, owed.held = owed.balance + stated.balance, owed.held + stated.held
            except DAMAGE:
                owed.unreadable.append(f"Event {movement.version} of {movement.stream}")
    return owed


def _last_movements(streams: list[str], moment: int) -> Iterator[Entry]:
    versions = store.versions_at([(stream, moment - 1) for stream in streams])
    for last in store.read_each(zip(streams, versions, strict=True)):
        if last.type in MOVEMENTS:
            yield last
        else:
            yield from islice(store.read_back(last.stream, last.version, MOVEMENTS), 1)


@dataclass
class Statement:
    opening: ChipsOwed
    cashier: int
    adjustments: int
    transfers: int
    play: Figures
    closing: ChipsOwed

    @property
    def expected(self) -> int:
        moved = self.cashier + self.adjustments + self.transfers
        return self.opening.total + moved - self.play.revenue

    @property
    def unreadable(self) -> list[str]:
        """Damaged events. Their wallets are missing from the opening or the closing chips."""
        return sorted({*self.opening.unreadable, *self.closing.unreadable})

    @property
    def difference(self) -> int:
        return self.closing.total - self.expected


def statement_for(period: Period) -> Statement:
    """Call this in `one_snapshot`, or a round that settles meanwhile shows as a difference."""
    if connection.vendor == "postgresql":
        # It overrates each search of the wallets, and would spend longer compiling than running it.
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL jit = off")
    moved = dict(period.sums(BY_CASHIER, ("type",), ("amount",)).read())
    return Statement(
        opening=owed_before(period.start, period.players),
        cashier=moved.get(ChipsIssued.type, 0),
        adjustments=moved.get(BalanceAdjusted.type, 0),
        transfers=moved.get(ChipsTransferred.type, 0),
        play=totals.total(period),
        closing=owed_before(period.end, period.players),
    )
