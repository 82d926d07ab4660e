"""Moves chips between a wallet and another product, exactly once for each of that product's ids.

An id may name a person, so only a salted digest of it is stored. That digest is its reference.
"""

import hmac
from typing import NamedTuple

from ledger import clock, sql, store, waiting
from ledger.models import Player, TransferSalt
from ledger.wallets.cashier import DeclinedError
from ledger.wallets.events import ChipsTransferred
from ledger.wallets.state import WalletState
from ledger.wallets.stream import WalletStream, locked_wallet, wallet_stream

# Nine million wallets as full as this still add up within 64 bits.
MOST_CENTS = 10**12


class MadeTransfer(NamedTuple):
    player: int
    at: int
    event: ChipsTransferred


def transfer(player: int, cents: int, transfer_id: str, actor: int) -> MadeTransfer:
    """Moves chips in, or out if `cents` is negative. A repeat returns the first transfer.

    Ids are the site's and not one key's, so a retry with a replacement key moves nothing.
    """
    if not 0 < abs(cents) <= MOST_CENTS:
        raise DeclinedError("bad_input", f"A transfer is from 1 to {MOST_CENTS:,} cents.")
    reference = _reference(transfer_id)
    with locked_wallet(player) as wallet:
        # The wallet's lock does not keep out a request that gives this id to another player.
        waiting.lock_name(f"transfer:{reference}")
        if earlier := _made(reference):
            if (earlier.player, earlier.event.amount) != (player, cents):
                raise DeclinedError("id_reused", "That id was used for another transfer.")
            return earlier
        now = clock.now()
        if cents > 0:
            _check_way_in(wallet.state, cents, now)
        else:
            _check_way_out(wallet.state, -cents)
        event = ChipsTransferred(amount=cents, actor=actor, reference=reference)
        wallet.move(event, now)
    return MadeTransfer(player, wallet.at, event)


def find(transfer_id: str) -> MadeTransfer | None:
    return _made(_reference(transfer_id))


def _check_way_in(state: WalletState, cents: int, now: int) -> None:
    if not Player.objects.filter(pk=state.player, is_active=True).exists():
        raise DeclinedError("excluded", "That account is closed, so chips can only be taken out.")
    if state.terms.excluded(now):
        cause = "suspended" if state.terms.suspended else "on a break"
        raise DeclinedError("excluded", f"That player is {cause}, so chips can only be taken out.")
    if state.balance + state.held + cents > MOST_CENTS:
        raise DeclinedError(
            "bad_input", f"A transfer may fill a wallet to {MOST_CENTS:,} cents at most."
        )


def _check_way_out(state: WalletState, cents: int) -> None:
    """Only the balance matters, since an operator must always be able to take chips back."""
    if cents > state.balance:
        held = f" Another {state.held:,} are held for a round." if state.held else ""
        raise DeclinedError("insufficient_funds", f"The balance is {state.balance:,} cents.{held}")


def _reference(transfer_id: str) -> str:
    salt, _ = TransferSalt.objects.get_or_create(id=1)
    return hmac.digest(salt.value.encode(), transfer_id.encode(), "sha256")[:16].hex()


def _made(reference: str) -> MadeTransfer | None:
    """The answer comes from the event itself, so it is the same for ever."""
    rows = sql.look_up("player_id, version", "ledger_transfer WHERE reference {keys}", [reference])
    if not rows:
        return None
    player, version = min(rows)
    [entry] = store.read(wallet_stream(player), version, version)
    return MadeTransfer(player, entry.at, WalletStream.codec.decode(entry.type, entry.payload))
