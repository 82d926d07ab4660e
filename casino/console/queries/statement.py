"""The period statement, from three sources that must agree: wallets, the cashier and the tables."""

from dataclasses import dataclass

from casino.console.queries import totals
from casino.console.queries.chips_owed import ChipsOwed, owed_before
from casino.console.queries.totals import Figures, Period
from ledger.wallets.events import BalanceAdjusted, ChipsIssued, ChipsTransferred
from tables.reading.rollups import BY_CASHIER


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
    moved = dict(period.sums(BY_CASHIER, ("type",), ("amount",)).read())
    return Statement(
        opening=owed_before(period.start, period.is_bot),
        cashier=moved.get(ChipsIssued.type, 0),
        adjustments=moved.get(BalanceAdjusted.type, 0),
        transfers=moved.get(ChipsTransferred.type, 0),
        play=totals.total(period),
        closing=owed_before(period.end, period.is_bot),
    )
