"""Decides a wallet's commands, which are the only way for chips to enter or leave the casino."""

from typing import NamedTuple, TypeVar, assert_never

from ledger import clock
from ledger.refusals import Code, Refusal, RefusedError, already, gettext_noop
from ledger.wallets import commands as c
from ledger.wallets import events as e
from ledger.wallets.state import LOOSENING_DELAY, Limit, WalletState, is_looser

M = TypeVar("M", e.ChipsIssued, e.BalanceAdjusted, e.ChipsTransferred)

WELCOME_CENTS = 100_000
TOP_UP_INTERVAL = clock.HOUR
MOST_CENTS = 10**14
# Transfers may fill a wallet to this. Nine million such wallets still add up within 64 bits.
MOST_TRANSFERRED = 10**12

_CLOSED = "That account is closed, so chips can only be taken out."


class Holder(NamedTuple):
    """What a wallet's decisions need to know of its player's account."""

    is_outside: bool
    is_closed: bool


def decide(state: WalletState, holder: Holder, command: c.Command, now: int) -> list[e.AnyEvent]:
    match command:
        case c.Welcome(cents):
            return [_stated(state, e.ChipsIssued(amount=cents, why="welcome"))]
        case c.TopUp(minimum_bet):
            if objection := top_up_objection(state, holder, minimum_bet, now):
                raise RefusedError(objection)
            missing = WELCOME_CENTS - state.balance - state.held
            return [_stated(state, e.ChipsIssued(amount=missing, why="top_up"))]
        case c.Adjust():
            return [_stated(state, _adjustment(state, holder, command))]
        case c.Transfer():
            return [_stated(state, _transfer(state, holder, command, now))]
        case c.SetLimits():
            return _limits(state, command, now)
        case c.InheritLimit(kind, today, midnight, later, reason):
            first = e.LimitSet(kind, "player", None, today, now, None, reason)
            rise = e.LimitSet(kind, "player", today, later, midnight, None, reason)
            return [first] if later == today else [first, rise]
        case c.TakeBreak(until):
            if until <= state.terms.break_until:
                raise RefusedError(already("That player is on a break for as long already."))
            return [e.BreakTaken(until)]
        case c.SetSuspended():
            return [_suspension(state, command)]
        case c.Close(actor):
            if holder.is_closed:
                raise RefusedError(already("That account is closed already."))
            return [e.AccountClosed(actor)]
        case c.AssignToKey(protections):
            return [e.AssignedToKey(protections)]
    assert_never(command)


def top_up_objection(
    state: WalletState, holder: Holder, minimum_bet: int, now: int
) -> Refusal | None:
    if state.terms.excluded(now):
        return Refusal("excluded", gettext_noop("Your account cannot stake chips at present."))
    # Held chips count, or betting everything and clearing the bet would double a balance.
    if state.balance + state.held >= min(minimum_bet, WELCOME_CENTS):
        return Refusal("illegal_move", gettext_noop("You still have enough chips for a bet."))
    if holder.is_outside:
        return Refusal(
            "forbidden",
            gettext_noop(
                "You are out of chips. They come from the site or app that sent you here."
            ),
        )
    if not clock.has_passed(TOP_UP_INTERVAL, state.terms.topped_up_at, now):
        return Refusal("rate_limited", gettext_noop("The cashier tops you up once an hour."))
    return None


def _refuse_if(condition: object, code: Code, sentence: str) -> None:
    if condition:
        raise RefusedError(Refusal(code, sentence))


def _stated(state: WalletState, event: M) -> M:
    """Fills in the balance and the held chips that the movement leaves."""
    event.balance, event.held = state.balance + event.amount, state.held
    return event


def _adjustment(state: WalletState, holder: Holder, command: c.Adjust) -> e.BalanceAdjusted:
    cents, actor, approver = command.cents, command.actor, command.approver
    _refuse_if(approver and approver == actor, "bad_input", "No one may approve their own request.")
    is_own = state.player in (actor, approver)
    _refuse_if(is_own, "bad_input", "No one may adjust their own wallet.")
    bounds = f"An adjustment is from 1 to {MOST_CENTS:,} cents."
    _refuse_if(not 0 < abs(cents) <= MOST_CENTS, "bad_input", bounds)
    _refuse_if(cents > 0 and holder.is_closed, "excluded", _CLOSED)
    overdraws = state.balance + cents < 0
    _refuse_if(overdraws, "insufficient_funds", "That would take the balance below zero.")
    event = e.BalanceAdjusted(amount=cents, actor=actor, reason=command.reason, round=command.round)
    if approver is not None:
        event.approver = approver
    return event


def _transfer(
    state: WalletState, holder: Holder, command: c.Transfer, now: int
) -> e.ChipsTransferred:
    cents = command.cents
    bounds = f"A transfer is from 1 to {MOST_TRANSFERRED:,} cents."
    _refuse_if(not 0 < abs(cents) <= MOST_TRANSFERRED, "bad_input", bounds)
    event = e.ChipsTransferred(amount=cents, actor=command.actor, reference=command.reference)
    if command.addressee:
        event.addressee = command.addressee
    if cents > 0:
        _refuse_if(holder.is_closed, "excluded", _CLOSED)
        cause = "suspended" if state.terms.suspended else "on a break"
        stopped = f"That player is {cause}, so chips can only be taken out."
        _refuse_if(state.terms.excluded(now), "excluded", stopped)
        too_full = f"A transfer may fill a wallet to {MOST_TRANSFERRED:,} cents at most."
        _refuse_if(state.balance + state.held + cents > MOST_TRANSFERRED, "bad_input", too_full)
    elif -cents > state.balance:
        held = f" Another {state.held:,} are held for a round." if state.held else ""
        too_few = f"The balance is {state.balance:,} cents.{held}"
        _refuse_if(not command.up_to, "insufficient_funds", too_few)
        # Even a transfer of nothing is recorded, or its repeat could take chips that came later.
        event.amount, event.asked = -state.balance, cents
    return event


def _limits(state: WalletState, command: c.SetLimits, now: int) -> list[e.AnyEvent]:
    setter, actor = command.setter, command.actor
    is_own = setter != "player" and actor == state.player
    _refuse_if(is_own, "bad_input", "No one may set an operator's limit on themselves.")
    events: list[e.AnyEvent] = []
    for kind, value in command.values.items():
        limit = state.terms.set_by(setter, kind)
        # A repeat must not restart the delay, unless a wrong clock made the delay too long.
        if value != limit.value or limit.waits(now + LOOSENING_DELAY):
            starts = _start_of(value, limit, now)
            events.append(
                e.LimitSet(kind, setter, limit.at(now), value, starts, actor, command.reason)
            )
    if not events:
        raise RefusedError(already("Those are the limits already."))
    return events


def _start_of(value: int | None, limit: Limit, now: int) -> int:
    """When a new limit takes effect: at once if it is tighter, and after a delay if looser.

    If a rise is already waiting and the new limit is no looser than that, the delay goes on.
    """
    if not is_looser(value, limit.at(now)):
        return now
    if limit.waits(now) and not is_looser(value, limit.value):
        return min(limit.effective_at, now + LOOSENING_DELAY)
    return now + LOOSENING_DELAY


def _suspension(state: WalletState, command: c.SetSuspended) -> e.SuspensionChanged:
    is_own = command.actor == state.player
    _refuse_if(is_own, "bad_input", "No one may change their own suspension.")
    if (command.setter in state.terms.suspended_by) == command.suspended:
        how = "already suspended" if command.suspended else "not suspended"
        raise RefusedError(already(f"That player is {how} by {e.SETTERS[command.setter]}."))
    return e.SuspensionChanged(command.suspended, command.actor, command.reason, command.setter)
