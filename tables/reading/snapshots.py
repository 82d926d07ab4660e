"""Reads tables as they stand, and builds the view that one player is sent."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from msgspec import Struct

from ledger import clock, sql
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


def view_for(table: Table, public_view: dict[str, Any], wallet: WalletState) -> dict[str, Any]:
    """Adds one player's own part to `public_view`, which is the same for all who watch."""
    now = clock.now()
    funds, held = money.funds_at(table, wallet, now), money.held_at(table, wallet)
    return public_view | own_view(table, wallet.player, funds, held, now)


def view(snapshot: TableSnapshot, player: int) -> dict[str, Any]:
    return view_for(
        snapshot.table, table_view(snapshot.table, snapshot.names), snapshot.wallet_states[player]
    )
