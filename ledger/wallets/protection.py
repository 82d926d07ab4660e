"""Daily limits, breaks and suspensions. The write path reads them under the wallet's lock."""

from collections.abc import Mapping

from ledger import clock
from ledger.wallets import events as e
from ledger.wallets.cashier import DeclinedError
from ledger.wallets.state import Terms, WalletState, is_looser
from ledger.wallets.stream import locked_wallet

LOOSENING_DELAY = 48 * clock.HOUR
WIDEST_ZONE_GAP = 26 * clock.HOUR  # From UTC-12 to UTC+14.


def limit_day(terms: Terms, now: int) -> str:
    """The date that a stake made now counts on, for daily limits.

    If the time zone or the clock goes back, the wallet keeps its later date, or the limits would
    start afresh. A date too far ahead for any time zone came from a wrong clock. That one is
    dropped, because the player's limits would otherwise not start afresh until it came.
    """
    today = clock.local_day(now)
    return terms.day if today < terms.day <= clock.local_day(now + WIDEST_ZONE_GAP) else today


def set_limits(
    player: int,
    values: Mapping[e.LimitKind, int | None],
    setter: e.Setter,
    actor: int | None,
    reason: str = "",
) -> WalletState:
    """Sets daily limits, and removes those whose value is None.

    A tighter limit applies at once, and cancels any looser one that is waiting to apply.
    """
    if setter == "operator" and actor == player:
        raise DeclinedError("bad_input", "No one may set an operator's limit on themselves.")
    with locked_wallet(player) as wallet:
        now = clock.now()
        own = {limit.kind: limit for limit in wallet.state.terms.limits if limit.setter == setter}
        for kind, value in values.items():
            limit = own.get(kind)
            # Only a clock that was ahead can have made a wait longer than the delay.
            overlong = limit and limit.waits(now + LOOSENING_DELAY)
            if value == (limit.value if limit else None) and not overlong:
                continue  # Asking again must not restart the wait.
            before = limit.at(now) if limit else None
            effective_at = now + LOOSENING_DELAY if is_looser(value, before) else now
            wallet.append(e.LimitSet(kind, setter, before, value, effective_at, actor, reason), now)
    return wallet.state


def take_break(player: int, duration: int) -> WalletState:
    """Starts a break. If a longer one is already running, that one still holds."""
    with locked_wallet(player) as wallet:
        now = clock.now()
        wallet.append(e.BreakTaken(now + duration), now)
    return wallet.state


def set_suspended(player: int, suspended: bool, actor: int | None, reason: str) -> WalletState:
    if actor == player:
        raise DeclinedError("bad_input", "No one may change their own suspension.")
    with locked_wallet(player) as wallet:
        if wallet.state.terms.suspended == suspended:
            state = "already suspended" if suspended else "not suspended"
            raise DeclinedError("illegal_move", f"That player is {state}.")
        wallet.append(e.SuspensionChanged(suspended, actor, reason), clock.now())
    return wallet.state
