"""Players' limits, breaks and suspensions, in the console's words."""

from typing import assert_never

from casino.console.times import moment_text
from ledger.wallets import events as wallet
from ledger.wallets.state import is_looser
from tables.wording.amounts import chips

LIMIT_LABELS: dict[wallet.LimitKind, str] = {
    "daily_stake": "Daily stake limit",
    "daily_loss": "Daily loss limit",
}


def limit_text(cents: int | None) -> str:
    return "none" if cents is None else chips(cents)


def protection_text(event: wallet.AnyProtection) -> str:
    match event:
        case wallet.LimitSet():
            change = f"{limit_text(event.before)} → {limit_text(event.value)}"
            waits = is_looser(event.value, event.before)
            wait = f", from {moment_text(event.effective_at)}" if waits else ""
            return f"{LIMIT_LABELS[event.kind]} set by the {event.setter}: {change}{wait}"
        case wallet.BreakTaken():
            return f"Break taken, until {moment_text(event.until)}"
        case wallet.SuspensionChanged():
            return "Suspended" if event.suspended else "Suspension lifted"
    assert_never(event)
