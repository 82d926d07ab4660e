"""Stacks: wallets in a room's book. Only the room's tables move their chips."""

from collections.abc import Sequence
from typing import NamedTuple

from ledger import sql
from ledger.models import Stack
from ledger.wallets import events as e
from ledger.wallets.state import WalletState
from ledger.wallets.stream import WalletStream, wallet_stream

PREFIX = "stack:"


class StackStream(WalletStream):
    head_model = Stack

    def __init__(self, book: str, player: int, writes: sql.Writes) -> None:
        super().__init__(wallet_stream(player, book), WalletState(player), writes)
        self.book = book

    def project(self, event: e.Event) -> None:
        """A stack has no row but its head."""

    def head_values(self) -> sql.Values:
        state = self.state
        return self.name.removeprefix(PREFIX), state.player, self.book, state.balance, state.held


class StackPayment(NamedTuple):
    book: str
    player: int
    event: e.AnyPayment
    not_before: int  # The date of the table's event that caused it.


def pay(payments: Sequence[StackPayment], now: int, writes: sql.Writes) -> None:
    """Appends each payment to its stack. The caller holds the locks of the tables that made them.

    A member has one table, so that lock guards the stack too. If two writers did meet, the ledger's
    primary key would refuse the second.
    """
    stacks = {key: StackStream(*key, writes) for key in {payment[:2] for payment in payments}}
    ids = [stack.name.removeprefix(PREFIX) for stack in stacks.values()]
    columns = "book, player_id, version, hash, at, balance, held"
    rows = sql.look_up(columns, "ledger_stack WHERE id {keys}", ids)
    for book, player, *head, balance, held in rows:
        stack = stacks[book, player]
        stack.version, stack.hash, stack.at = head
        stack.state = WalletState(player, stack.version, balance, held)
    for book, player, event, not_before in payments:
        stacks[book, player].move(event, now, not_before)
    for stack in stacks.values():
        stack.save_head()
