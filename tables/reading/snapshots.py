"""Reads tables as they stand, and builds the view that one player is sent."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from msgspec import Raw, Struct

from ledger import clock, sql
from ledger.codec import encode
from ledger.wallets.state import WalletState
from ledger.wallets.stream import WalletStream
from tables.blackjack.state import Table
from tables.blackjack.view import own_view, table_view
from tables.streams import money
from tables.streams.table import TableStream


class TableSnapshot(Struct, gc=False):
    """A table at one version, with the wallets and names of the players who were loaded with it."""

    table: Table
    # These are the wallets of the house's chips, even at a room's table.
    wallet_states: Mapping[int, WalletState]
    names: Mapping[int, str]


def read_snapshots(
    tables: Collection[str], viewers: Iterable[int] = ()
) -> dict[str, TableSnapshot]:
    writes = sql.Writes()
    states = [stream.state for stream in TableStream.load(tables, writes, lock=False).values()]
    players = {*viewers, *[player for table in states for player in table.holders.values()]}
    wallets = WalletStream.load(players, writes, lock=False)
    wallet_states = {player: wallet.state for player, wallet in wallets.items()}
    names = {player: wallet.player_name for player, wallet in wallets.items() if wallet.player_name}
    return {table.id: TableSnapshot(table, wallet_states, names) for table in states}


def view(snapshot: TableSnapshot, player: int) -> dict[str, Any]:
    table = snapshot.table
    return table_view(table, snapshot.names) | _own_part(table, snapshot.wallet_states[player])


class SharedView:
    """A table at one version, for many viewers. What they all see is encoded only once."""

    __slots__ = ("_json", "_names", "table")

    def __init__(self, table: Table, names: Mapping[int, str]) -> None:
        self.table, self._names, self._json = table, names, encode(table_view(table, names))

    @property
    def names(self) -> dict[int, str | None]:
        """The players whom the view shows, with their names."""
        return {player: self._names.get(player) for player in self.table.holders.values()}

    def seen_by(self, wallet: WalletState) -> Raw:
        """The same JSON as the function `view` would give this wallet's player."""
        return Raw(b"%b,%b" % (self._json[:-1], encode(_own_part(self.table, wallet))[1:]))


def _own_part(table: Table, wallet: WalletState) -> dict[str, Any]:
    now = clock.now()
    funds, held = money.funds_at(table, wallet, now), money.held_at(table, wallet)
    return own_view(table, wallet.player, funds, held, now)
