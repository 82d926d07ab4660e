"""Lets an audit that reads only part of the ledger compare its transfers with all the others."""

from collections.abc import Sequence

from casino.proof.checks.transfers import SeenTransfer
from ledger import sql
from ledger.wallets.stream import wallet_stream


def stored_like(transfers: Sequence[SeenTransfer]) -> list[SeenTransfer]:
    """Every transfer in the projection that has the reference of one of these."""
    if not transfers:
        return []
    rows = sql.select(
        "SELECT reference, player_id, version FROM ledger_transfer WHERE reference {keys}",
        [reference for reference, _, _ in transfers],
    )
    return [(reference, wallet_stream(player), version) for reference, player, version in rows]
