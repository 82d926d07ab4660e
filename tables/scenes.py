"""Reads tables as they stand, and writes them out for one player's eyes."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.utils.translation import gettext

from ledger import clock, sql
from ledger.chain import Entry
from ledger.codec import published
from ledger.wallets.state import Purse
from ledger.wallets.stream import load_wallets
from tables import money
from tables.blackjack.refusals import Refusal, RefusedError
from tables.blackjack.state import Table
from tables.blackjack.view import own_view, table_view
from tables.streams.table import load_tables
from tables.writing import writer
from tables.writing.floor import Floor
from tables.writing.messages import BUSY, NOT_FOUND, Request, Scene


def read_scenes(tables: Collection[str], viewers: Iterable[int] = ()) -> dict[str, Scene]:
    writes = sql.Writes()
    states = [stream.state for stream in load_tables(tables, writes, lock=False).values()]
    players = {*viewers, *[player for table in states for player in table.holders.values()]}
    wallets = load_wallets(players, writes, lock=False)
    purses = {player: wallet.state for player, wallet in wallets.items()}
    names = {player: wallet.player_name for player, wallet in wallets.items() if wallet.player_name}
    return {table.id: Scene(table, purses, names) for table in states}


def visit(table: str, player: int) -> Scene:
    """The table as a player finds it, after it has taken up any change that it missed."""
    scene = read_scenes([table], [player]).get(table)
    if scene is None or scene.table.owner not in (None, player):
        raise RefusedError(NOT_FOUND)
    if any(Floor.read().orders(scene.table)):
        # A locked table is shown as it stands. It catches up before its next command.
        [outcome] = writer.submit([Request(table)], wait=False)
        if outcome.refusal and outcome.refusal is not BUSY:
            raise RefusedError(outcome.refusal)
        return read_scenes([table], [player])[table]
    return scene


def view_for(table: Table, common: dict[str, Any], purse: Purse) -> dict[str, Any]:
    """`common` is the table's view, which a caller with many viewers works out once."""
    now = clock.now()
    return common | own_view(table, purse.player, money.funds(purse, now), purse.held, now)


def view(scene: Scene, player: int) -> dict[str, Any]:
    return view_for(scene.table, table_view(scene.table, scene.names), scene.purses[player])


def error(refusal: Refusal) -> dict[str, str]:
    """In the active language."""
    sentence = gettext(refusal.sentence)
    message = sentence % refusal.values if refusal.values else sentence
    return {"code": refusal.code, "message": message}


def reply(
    command_id: str | None,
    entries: Sequence[Entry],
    refusal: Refusal | None,
    view: dict[str, Any] | None,
) -> dict[str, Any]:
    if refusal is None:
        return {"id": command_id, "events": published(entries), "view": view}
    refused = {"id": command_id, "error": error(refusal)}
    return refused if view is None else refused | {"view": view}
