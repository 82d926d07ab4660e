"""Books a batch's payments, each in the book that its table plays for: the house's or a room's."""

from collections.abc import Mapping

from ledger import sql
from ledger.wallets import stacks
from ledger.wallets.protection import limit_day
from ledger.wallets.stream import WalletStream
from tables.streams import money
from tables.streams.table import TableStream


class Payments:
    def __init__(self, wallets: Mapping[int, WalletStream], now: int) -> None:
        """The caller has locked `wallets`, which are the house's."""
        self._wallets, self._now = wallets, now
        # No decision reads a stack's row, so these wait for `save` and share one look-up.
        self._to_stacks: list[stacks.StackPayment] = []

    def make(self, event: money.Paying, stream: TableStream) -> None:
        """Pays for the event that was just appended to the stream."""
        table = stream.state
        if table.seating:
            payment = money.payment(event, table, day="")
            self._to_stacks.append(
                stacks.StackPayment(table.book, event.player, payment, stream.at)
            )
        else:
            wallet = self._wallets[event.player]
            payment = money.payment(event, table, limit_day(wallet.state.terms, self._now))
            wallet.move(payment, self._now, not_before=stream.at)

    def save(self, writes: sql.Writes) -> None:
        for wallet in self._wallets.values():
            wallet.save_head()
        if self._to_stacks:
            stacks.pay(self._to_stacks, self._now, writes)
