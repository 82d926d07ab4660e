"""A wallet's state, and how each event changes it."""

from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from ledger.wallets import events as e


class Limit(Struct, frozen=True, gc=False):
    """A daily limit set by the player or by an operator.

    If `value` is looser than `before`, then `before` stays in force until `effective_at`.
    """

    kind: e.LimitKind
    setter: e.Setter
    before: int | None
    value: int | None
    effective_at: int

    def waits(self, now: int) -> bool:
        """Whether `value` is not yet in force.

        A tighter limit never waits, even if the clock has gone back since it was set.
        """
        return now < self.effective_at and is_looser(self.value, self.before)

    def at(self, now: int) -> int | None:
        return self.before if self.waits(now) else self.value


def is_looser(value: int | None, before: int | None) -> bool:
    return before is not None and (value is None or value > before)


class Terms(Struct, frozen=True, omit_defaults=True, gc=False):
    """What decides whether a player may stake, other than their balance."""

    day: str = ""
    day_staked: int = 0
    day_net: int = 0
    limits: tuple[Limit, ...] = ()
    break_until: int = 0
    suspended: bool = False
    topped_up_at: int = 0

    def limit(self, kind: e.LimitKind, now: int) -> int | None:
        """The limit in force, which is the stricter of the player's own and the operator's."""
        values = [limit.at(now) for limit in self.limits if limit.kind == kind]
        return min((value for value in values if value is not None), default=None)

    def excluded(self, now: int) -> bool:
        return self.suspended or now < self.break_until


class WalletState(Struct, frozen=True, gc=False):
    player: int
    version: int = 0
    balance: int = 0
    held: int = 0
    terms: Terms = Terms()

    def allowance(self, now: int, day: str) -> int | None:
        """How much more the daily limits let the player stake, or None if there is no limit."""
        return min(self.rooms(now, day).values(), default=None)

    def rooms(self, now: int, day: str) -> dict[e.LimitKind, int]:
        """How much more each limit in force lets the player stake.

        Held chips count as already staked, and as already lost.
        """
        terms = self.terms
        staked, net = (terms.day_staked, terms.day_net) if terms.day == day else (0, 0)
        rooms: dict[e.LimitKind, int] = {}
        if (stake_limit := terms.limit("daily_stake", now)) is not None:
            rooms["daily_stake"] = stake_limit - staked - self.held
        if (loss_limit := terms.limit("daily_loss", now)) is not None:
            rooms["daily_loss"] = loss_limit + net - self.held
        return rooms


class OverdrawnError(Exception):
    """An event would take a wallet below zero. Callers check funds first, so this is a bug."""


def changes(event: e.AnyMovement) -> tuple[int, int]:
    """What an event adds to the balance and to the held chips."""
    if isinstance(event, e.StakeHeld):
        return -event.amount, event.amount
    if isinstance(event, e.StakeSettled):
        return event.amount, -event.stake
    if isinstance(event, e.StakeReturned):
        return event.amount, -event.amount
    if isinstance(event, e.ChipsIssued | e.BalanceAdjusted | e.ChipsTransferred | e.StackChanged):
        return event.amount, 0
    assert_never(event)


def evolve(state: WalletState, event: e.AnyEvent, at: int) -> WalletState:
    """The wallet after an event. It adds up amounts, and ignores the balance the event states."""
    balance, held = state.balance, state.held
    if isinstance(event, e.Movement):
        to_balance, to_held = changes(event)
        balance, held = balance + to_balance, held + to_held
        if balance < 0 or held < 0:
            raise OverdrawnError(f"{event.type} would overdraw the wallet of {state.player}")
    return WalletState(
        state.player, state.version + 1, balance, held, _terms(state.terms, event, at)
    )


def _terms(terms: Terms, event: e.AnyEvent, at: int) -> Terms:
    match event:
        case e.StakeHeld():
            return terms
        case e.StakeSettled():
            staked, net = (terms.day_staked, terms.day_net) if terms.day == event.day else (0, 0)
            net += event.amount - event.stake
            return replace(terms, day=event.day, day_staked=staked + event.stake, day_net=net)
        case e.ChipsIssued(why="top_up"):
            return replace(terms, topped_up_at=at - (event.ahead or 0))
        case e.LimitSet(kind, setter, before, value, effective_at):
            others = [each for each in terms.limits if (each.kind, each.setter) != (kind, setter)]
            limit = Limit(kind, setter, before, value, effective_at)
            return replace(terms, limits=(*others, limit))
        case e.BreakTaken():
            return replace(terms, break_until=max(terms.break_until, event.until))
        case e.SuspensionChanged():
            return replace(terms, suspended=event.suspended)
        case e.Movement():
            return terms
    assert_never(event)
