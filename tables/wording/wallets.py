"""A wallet's events in words. What only staff read, such as a protection, is not translated."""

from collections.abc import Callable
from typing import Any, assert_never

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ledger.wallets import events as e
from ledger.wallets.state import is_looser
from tables.wording.amounts import chips

LIMIT_LABELS: dict[e.LimitKind, Any] = {
    "daily_stake": gettext_lazy("Daily stake limit"),
    "daily_loss": gettext_lazy("Daily loss limit"),
}


def movement_kind(event: e.AnyMovement) -> str:
    match event:
        case e.ChipsIssued(amount=0):
            return _("Wallet opened")
        case e.ChipsIssued(why=why):
            return _("Welcome chips") if why == "welcome" else _("Top-up")
        case e.StakeHeld():
            return _("Stake placed")
        case e.StakeReturned():
            return _("Stake returned")
        case e.StakeSettled(amount=paid):
            return _("Payout") if paid else _("No payout")
        case e.BalanceAdjusted():
            return _("Adjustment")
        case e.ChipsTransferred(amount=moved):
            return _("Transfer in") if moved > 0 else _("Transfer out")
        case e.StackChanged(amount=given):
            # Only the console shows a stack's events.
            return "Stack given" if given > 0 else "Stack taken back"
    assert_never(event)


def movement_note(event: e.AnyMovement) -> str:
    if isinstance(event, e.StakeSettled):
        return _("on a stake of %(stake)s") % {"stake": chips(event.stake)}
    return event.reason if isinstance(event, e.BalanceAdjusted) else ""


def limit_text(cents: int | None) -> str:
    return "none" if cents is None else chips(cents)


def protection_text(event: e.AnyProtection, moment_text: Callable[[int], str]) -> str:
    match event:
        case e.LimitSet():
            change = f"{limit_text(event.before)} → {limit_text(event.value)}"
            waits = is_looser(event.value, event.before)
            wait = f", from {moment_text(event.effective_at)}" if waits else ""
            return f"{LIMIT_LABELS[event.kind]} set by {e.SETTERS[event.setter]}: {change}{wait}"
        case e.BreakTaken():
            return f"Break taken, until {moment_text(event.until)}"
        case e.SuspensionChanged():
            what = "Suspended" if event.suspended else "Suspension lifted"
            return f"{what} by an API key" if event.setter == "key" else what
        case e.AssignedToKey():
            return "What an API key had set is now its own, and apart from staff’s"
        case e.AccountClosed():
            return "Account closed"
    assert_never(event)
