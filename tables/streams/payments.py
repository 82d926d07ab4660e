"""Books a batch's payments, each in the book that its table plays for: the house's or a room's."""

from collections.abc import Mapping

from ledger.wallets.events import AnyPayment
from ledger.wallets.stacks import StackStream
from ledger.wallets.state import limit_day
from ledger.wallets.stream import WalletStream
from ledger.work import Work
from tables.streams import money
from tables.streams.table import TableStream


class Payments:
    def __init__(self, wallets: Mapping[int, WalletStream], now: int) -> None:
        """The caller has locked `wallets`, which are the house's."""
        self._wallets, self._now = wallets, now
        # No decision reads a stack's row, so these wait for `pay_stacks` and share one look-up.
        # Each has its stack's key, and the date of the table's event.
        self._to_stacks: list[tuple[tuple[str, int], AnyPayment, int]] = []

    def make(self, event: money.Paying, stream: TableStream) -> None:
        """Pays for the event that was just appended to the stream."""
        table = stream.state
        if table.seating:
            payment = money.payment(event, table, day="")
            self._to_stacks.append(((table.book, event.player), payment, stream.at))
        else:
            wallet = self._wallets[event.player]
            payment = money.payment(event, table, limit_day(wallet.state.terms, self._now))
            wallet.pay(payment, self._now, not_before=stream.at)

    def pay_stacks(self, work: Work) -> None:
        if self._to_stacks:
            stacks = work.take(StackStream, {key for key, _, _ in self._to_stacks})
            for key, payment, not_before in self._to_stacks:
                stacks[key].pay(payment, self._now, not_before)
