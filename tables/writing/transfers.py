"""Moves chips between a wallet and another product, exactly once for each of that product's ids.

An id may name a person, so only a salted digest of it is stored. That digest is its reference.
"""

import hmac
from typing import NamedTuple

from ledger import clock, sql, store, waiting
from ledger.models import Player, TransferSalt
from ledger.refusals import Refusal, RefusedError
from ledger.wallets import commands
from ledger.wallets.events import ChipsTransferred
from ledger.wallets.stream import WalletStream, wallet_stream
from tables.writing.unit import unit_of_work

ID_REUSED = Refusal("id_reused", "That id was used for another transfer.")


class MadeTransfer(NamedTuple):
    player: int
    at: int
    event: ChipsTransferred


def transfer(
    player: int,
    cents: int,
    transfer_id: str,
    actor: int,
    *,
    outside_id: str | None = None,
    up_to: bool = False,
) -> MadeTransfer:
    """Moves chips in, or out if `cents` is negative. A repeat returns the first transfer.

    All API keys share one set of ids, so a retry with a replacement key moves nothing.
    """
    with unit_of_work() as work:
        reference, wallet = _reference(transfer_id), work.lock(WalletStream, player)
        addressee = outside_id and _reference(f"{transfer_id}\0{outside_id}")[:8]
        # The wallet's lock does not keep out a request that gives this id to another player.
        waiting.lock_name(f"transfer:{reference}")
        if first := _made(reference):
            is_same_player = first.player == player or _is_made_again(first, player, addressee)
            if not is_same_player or cents != (first.event.asked or first.event.amount):
                raise RefusedError(ID_REUSED)
            return first
        [(event, _)] = work.run(
            wallet, commands.Transfer(cents, actor, reference, up_to, addressee)
        )
    return MadeTransfer(player, wallet.at, event)


def find(transfer_id: str) -> MadeTransfer | None:
    return _made(_reference(transfer_id))


def _is_made_again(first: MadeTransfer, player: int, addressee: str | None) -> bool:
    """Whether the first transfer's player was closed, and `player` has their outside id."""
    if addressee is None or Player.objects.get(pk=first.player).is_active:
        return False
    if first.event.addressee:
        return first.event.addressee == addressee
    # Closing erased the product's id, so for release 0.2.0's transfers only the dates can tell.
    return clock.from_datetime(Player.objects.get(pk=player).date_joined) > first.at


def _reference(transfer_id: str) -> str:
    salt, _ = TransferSalt.objects.get_or_create(id=1)
    return hmac.digest(salt.value.encode(), transfer_id.encode(), "sha256")[:16].hex()


def _made(reference: str) -> MadeTransfer | None:
    """The transfer with this reference. It is read from its event, so it never changes."""
    rows = sql.look_up("player_id, version", "ledger_transfer WHERE reference {keys}", [reference])
    if not rows:
        return None
    player, version = min(rows)
    [entry] = store.read(wallet_stream(player), version, version)
    return MadeTransfer(player, entry.at, WalletStream.codec.decode(entry.type, entry.payload))
