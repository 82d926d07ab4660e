"""Wallets, and their events as lines of a statement."""

from dataclasses import dataclass

from casino.accounts.records import statement
from casino.console.queries.paging import SIZE, newest_first
from ledger import store
from ledger.models import Event
from ledger.wallets.stream import WalletStream, wallet_stream
from tables.reading.paging import Page


@dataclass
class PlayerMovement:
    player: int
    line: statement.StatementLine

    @property
    def before(self) -> int:
        return self.line.event.balance - self.line.amount


def movement_of(row: Event) -> PlayerMovement:
    """The row must be a wallet event that moves chips."""
    line = statement.StatementLine(
        row.version, row.at, WalletStream.codec.decode(row.type, row.payload)
    )
    return PlayerMovement(int(row.stream.partition(":")[2]), line)


def movement_page(player: int, before: str = "", size: int = SIZE) -> Page[PlayerMovement]:
    page = newest_first(statement.movements(player), ("version",), before, size=size)
    return Page(list(map(movement_of, page.rows)), page.next)


def last_movement(player: int, moment: int) -> statement.StatementLine | None:
    """The line that states the balance at that moment. None if the wallet had no chips yet."""
    version = store.version_at(wallet_stream(player), moment)
    return next(iter(statement.newest(player, version + 1, 1).rows), None)
