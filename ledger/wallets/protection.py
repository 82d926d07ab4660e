"""Daily limits, breaks and suspensions. The write path reads them under the wallet's lock."""

from collections.abc import Mapping

from ledger import clock
from ledger.wallets import events as e
from ledger.wallets.cashier import DeclinedError
from ledger.wallets.state import Purse
from ledger.wallets.stream import locked_wallet

LOOSENING_DELAY = 48 * clock.HOUR


def set_limits(
    player: int,
    values: Mapping[e.LimitKind, int | None],
    setter: e.Setter,
    actor: int | None,
    reason: str = "",
) -> Purse:
    """None removes a limit. Tightening is immediate, and cancels any loosening that waits."""
    if setter == "operator" and actor == player:
        raise DeclinedError("bad_input", "No one may set an operator's limit on themselves.")
    with locked_wallet(player) as wallet:
        now = max(clock.now(), wallet.at)
        own = {limit.kind: limit for limit in wallet.state.terms.limits if limit.setter == setter}
        for kind, value in values.items():
            limit = own.get(kind)
            if value == (limit.value if limit else None):
                continue  # Asking again must not restart the wait.
            before = limit.at(now) if limit else None
            looser = before is not None and (value is None or value > before)
            effective_at = now + LOOSENING_DELAY if looser else now
            wallet.append(e.LimitSet(kind, setter, before, value, effective_at, actor, reason), now)
    return wallet.state


def take_break(player: int, duration: int) -> Purse:
    """A later, shorter break never ends an earlier one."""
    with locked_wallet(player) as wallet:
        now = clock.now()
        wallet.append(e.BreakTaken(now + duration), now)
    return wallet.state


def set_suspended(player: int, suspended: bool, actor: int | None, reason: str) -> Purse:
    if actor == player:
        raise DeclinedError("bad_input", "No one may change their own suspension.")
    with locked_wallet(player) as wallet:
        if wallet.state.terms.suspended == suspended:
            state = "already suspended" if suspended else "not suspended"
            raise DeclinedError("illegal_move", f"That player is {state}.")
        wallet.append(e.SuspensionChanged(suspended, actor, reason), clock.now())
    return wallet.state
