"""The tables at which a player has a bet or a hand waiting."""

from typing import NamedTuple

from casino.accounts.records import statement
from ledger.store import LAST_VERSION
from ledger.wallets.events import Payment
from ledger.wallets.state import WalletState
from tables import models
from tables.wording.names import game_title, private_tables

# A shared table's clock ends a hand long before its player can make this many payments elsewhere.
PAYMENTS_SEARCHED = 100


class OpenHand(NamedTuple):
    table: str
    title: str
    dealt: bool


def of(wallet: WalletState) -> list[OpenHand]:
    if not wallet.held:
        return []
    private = private_tables(wallet.player)
    lately = statement.newest(wallet.player, LAST_VERSION, PAYMENTS_SEARCHED).rows
    paid_at = {line.event.table for line in lately if isinstance(line.event, Payment)}
    rows = models.Table.objects.filter(id__in=paid_at | private.keys()).order_by("id")
    return [
        OpenHand(table.id, private.get(table.id) or game_title(table.id), table.stage != "betting")
        for table in (row.current for row in rows)
        if table.stage != "ended" and table.staked_by(wallet.player)
    ]
