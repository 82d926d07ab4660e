"""The period statement, from three sources that must agree: wallets, the cashier and the tables."""

from dataclasses import dataclass

from django.db.models import Sum

from casino.console.queries import totals
from casino.console.queries.balances import ChipsOwed, owed_before
from casino.console.queries.totals import Figures, Period
from ledger.models import NotableEvent
from ledger.wallets.events import BalanceAdjusted, ChipsIssued


@dataclass
class Statement:
    opening: ChipsOwed
    cashier: int
    adjustments: int
    play: Figures
    closing: ChipsOwed

    @property
    def expected(self) -> int:
        return self.opening.total + self.cashier + self.adjustments - self.play.revenue

    @property
    def difference(self) -> int:
        return self.closing.total - self.expected


def statement_for(period: Period) -> Statement:
    """Call this in `one_snapshot`, or a round that settles meanwhile shows as a difference."""
    return Statement(
        opening=owed_before(period.start, period.players),
        cashier=_moved(period, ChipsIssued.type),
        adjustments=_moved(period, BalanceAdjusted.type),
        play=totals.total(period),
        closing=owed_before(period.end, period.players),
    )


def _moved(period: Period, kind: str) -> int:
    rows = NotableEvent.objects.filter(
        period.players, type=kind, at__gte=period.start, at__lt=period.end
    )
    return int(rows.aggregate(cents=Sum("amount", default=0))["cents"])
