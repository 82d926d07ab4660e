"""A wallet's state, and how each event changes it."""

from typing import assert_never

from msgspec import Struct, field
from msgspec.structs import replace

from ledger import clock
from ledger.wallets import events as e

LOOSENING_DELAY = 48 * clock.HOUR
WIDEST_ZONE_GAP = 26 * clock.HOUR  # From UTC-12 to UTC+14.


class Limit(Struct, frozen=True, gc=False):
    """A daily limit set by the player, by staff or by a key.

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
    """What decides whether a player may stake, other than their balance.

    Give a new field a default that is right for every stored wallet, or set it in a migration.
    """

    day: str = ""
    day_staked: int = 0
    day_net: int = 0
    limits: tuple[Limit, ...] = ()
    break_until: int = 0
    suspended_by_staff: bool = field(default=False, name="suspended")
    topped_up_at: int = 0
    suspended_by_key: bool = False
    closed: bool = False  # It is false for an account that release 0.2.0 closed.

    @property
    def suspended(self) -> bool:
        return self.suspended_by_staff or self.suspended_by_key

    @property
    def suspended_by(self) -> list[e.Imposer]:
        own: dict[e.Imposer, bool] = {
            "operator": self.suspended_by_staff,
            "key": self.suspended_by_key,
        }
        return [setter for setter, suspended in own.items() if suspended]

    def set_by(self, setter: e.Setter, kind: e.LimitKind) -> Limit:
        """The limit that `setter` set. If they set none, the result limits nothing."""
        own = (each for each in self.limits if (each.setter, each.kind) == (setter, kind))
        return next(own, Limit(kind, setter, None, None, 0))

    def limit(self, kind: e.LimitKind, now: int) -> int | None:
        """The limit in force: the strictest of the player's, staff's and an API key's."""
        values = [limit.at(now) for limit in self.limits if limit.kind == kind]
        return min((value for value in values if value is not None), default=None)

    def excluded(self, now: int) -> bool:
        return (
            self.suspended_by_staff
            or self.suspended_by_key
            or self.closed
            or now < self.break_until
        )


def limit_day(terms: Terms, now: int) -> str:
    """The date that a stake made now counts on, for daily limits.

    If the time zone or the clock goes back, the wallet keeps its later date, or the limits would
    start afresh. A date too far ahead for any time zone came from a wrong clock. That one is
    dropped, because the player's limits would otherwise not start afresh until it came.
    """
    today = clock.local_day(now)
    return terms.day if today < terms.day <= clock.local_day(now + WIDEST_ZONE_GAP) else today


class WalletState(Struct, frozen=True, gc=False):
    player: int
    version: int = 0
    balance: int = 0
    held: int = 0
    terms: Terms = Terms()

    def allowance(self, now: int, day: str) -> int | None:
        """How much more the daily limits let the player stake, or None if there is no limit."""
        return min(self.headroom(now, day).values(), default=None)

    def headroom(self, now: int, day: str) -> dict[e.LimitKind, int]:
        """How much more each limit in force lets the player stake.

        Held chips count as already staked, and as already lost.
        """
        terms = self.terms
        staked, net = (terms.day_staked, terms.day_net) if terms.day == day else (0, 0)
        headroom: dict[e.LimitKind, int] = {}
        if (stake_limit := terms.limit("daily_stake", now)) is not None:
            headroom["daily_stake"] = stake_limit - staked - self.held
        if (loss_limit := terms.limit("daily_loss", now)) is not None:
            headroom["daily_loss"] = loss_limit + net - self.held
        return headroom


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
        case e.SuspensionChanged(setter="key"):
            return replace(terms, suspended_by_key=event.suspended)
        case e.SuspensionChanged():
            return replace(terms, suspended_by_staff=event.suspended)
        case e.AssignedToKey(protections):
            return _assigned_to_key(terms, protections)
        case e.AccountClosed():
            return replace(terms, closed=True)
        case e.Movement():
            return terms
    assert_never(event)


def _assigned_to_key(terms: Terms, protections: tuple[e.Imposed, ...]) -> Terms:
    limits = [
        replace(limit, setter="key")
        if limit.setter == "operator" and limit.kind in protections
        else limit
        for limit in terms.limits
    ]
    if "suspension" in protections:
        terms = replace(terms, suspended_by_staff=False, suspended_by_key=True)
    return replace(terms, limits=tuple(limits))
