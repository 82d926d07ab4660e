"""The period statement, from three sources that must agree: wallets, the cashier and the tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from django.db.models import Q, Sum
from msgspec import Struct

from casino.accounts.records.statement import MOVEMENTS
from casino.console.queries import totals
from casino.console.queries.totals import Figures, Period
from ledger import store
from ledger.chain import Entry
from ledger.models import Wallet
from ledger.wallets.events import BalanceAdjusted, ChipsIssued, ChipsTransferred
from ledger.wallets.stream import WalletStream, wallet_stream
from tables.reading.rollups import BY_CASHIER

_WALLETS_AT_ONCE = 500


class ChipsOwed(Struct):
    balance: int = 0
    held: int = 0

    @property
    def total(self) -> int:
        return self.balance + self.held


def owed_before(moment: int, players: Q) -> ChipsOwed:
    """Sums what players were owed just before `moment`.

    A wallet that has not been used since still holds that amount, so only the others' events are
    searched.
    """
    wallets = Wallet.objects.filter(players)
    resting = wallets.filter(at__lt=moment)
    owed = ChipsOwed(
        **resting.aggregate(balance=Sum("balance", default=0), held=Sum("held", default=0))
    )
    used_since = wallets.filter(at__gte=moment).values_list("player_id", flat=True).iterator()
    while streams := list(map(wallet_stream, islice(used_since, _WALLETS_AT_ONCE))):
        for movement in _last_movements(streams, moment):
            stated = WalletStream.codec.decode(movement.type, movement.payload)
            owed = ChipsOwed(owed.balance + stated.balance, owed.held + stated.held)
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
    def difference(self) -> int:
        return self.closing.total - self.expected


def statement_for(period: Period) -> Statement:
    """Call this in `one_snapshot`, or a round that settles meanwhile shows as a difference."""
    moved = dict(period.sums(BY_CASHIER, ("type",), ("amount",)).read())
    return Statement(
        opening=owed_before(period.start, period.players),
        cashier=moved.get(ChipsIssued.type, 0),
        adjustments=moved.get(BalanceAdjusted.type, 0),
        transfers=moved.get(ChipsTransferred.type, 0),
        play=totals.total(period),
        closing=owed_before(period.end, period.players),
    )
