"""Stacks: wallets in a room's book. Only the room's tables move their chips."""

from collections.abc import Collection
from typing import Any, Self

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

    @classmethod
    def load(cls, keys: Collection[Any], writes: sql.Writes, *, lock: bool) -> dict[Any, Self]:
        """A key is a book and a player. No row is locked, because the member's table guards it.

        If two writers did meet, the ledger's primary key would refuse the second.
        """
        stacks = {(book, player): cls(book, player, writes) for book, player in keys}
        ids = [stack.name.removeprefix(PREFIX) for stack in stacks.values()]
        columns = "book, player_id, version, hash, at, balance, held"
        rows = sql.look_up(columns, "ledger_stack WHERE id {keys}", ids)
        for book, player, *head, balance, held in rows:
            stack = stacks[book, player]
            stack.version, stack.hash, stack.at = head
            stack.state = WalletState(player, stack.version, balance, held)
        return stacks

    def project(self, event: e.Event) -> None:
        """A stack has no row but its head."""

    def head_values(self) -> sql.Values:
        state = self.state
        return self.name.removeprefix(PREFIX), state.player, self.book, state.balance, state.held
