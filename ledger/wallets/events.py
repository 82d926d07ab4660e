"""A wallet's events. They are stored for ever, so read docs/formats before changing one."""

from typing import Annotated, ClassVar, Literal, get_args

from msgspec import UNSET, Meta, Struct, UnsetType

LimitKind = Literal["daily_stake", "daily_loss"]
# Staff (`operator`) and API keys (`key`) each set their own limits and suspensions. Release 0.2.0
# wrote `operator` for both.
Imposer = Literal["operator", "key"]
Setter = Literal["player", Imposer]
SETTERS: dict[Setter, str] = {"player": "the player", "operator": "staff", "key": "an API key"}
Imposed = Literal[LimitKind, "suspension"]


class Event(Struct, kw_only=True, gc=False):
    type: ClassVar[str]
    # How far the event's `at` was ahead of the clock. It is left out when they agree.
    ahead: Annotated[int, Meta(ge=1, le=2**62)] | UnsetType = UNSET


class Movement(Event, kw_only=True):
    """An event that moves chips.

    It states the `balance` and `held` that result, so a statement needs no adding up.
    """

    amount: int
    balance: int = 0
    held: int = 0


class ChipsIssued(Movement, kw_only=True):
    type = "chips_issued"
    why: Literal["welcome", "top_up"]


class BalanceAdjusted(Movement, kw_only=True):
    type = "balance_adjusted"
    actor: int | None
    reason: str
    round: str | None
    approver: int | UnsetType = UNSET  # The second member of staff, if one was needed.


class ChipsTransferred(Movement, kw_only=True):
    """Chips that another product moved in, or out if `amount` is negative. `actor` is its key."""

    type = "chips_transferred"
    actor: int
    reference: Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]  # A digest of the transfer's id.
    asked: int | UnsetType = UNSET  # What a withdrawal asked for, if there were fewer chips.
    # A short digest of the product's ids for the transfer and the player. Release 0.2.0 had none.
    addressee: str | UnsetType = UNSET


class Payment(Movement, kw_only=True):
    """A movement caused by play. `event` is the version of the table's event that caused it."""

    table: str
    round: int
    event: int


class StakeHeld(Payment, kw_only=True):
    """`day` is the date whose daily limits allowed the stake. Release 0.1.0 left it out."""

    type = "stake_held"
    day: str | UnsetType = UNSET


class StakeReturned(Payment):
    type = "stake_returned"


class StakeSettled(Payment, kw_only=True):
    """The `stake` is no longer held, and `amount` is paid. Daily limits count it on `day`.

    No limit counts a room's chips, so in a stack `day` is empty.
    """

    type = "stake_settled"
    stake: int
    day: str


class StackChanged(Payment):
    """Chips that a room's table gave a member, or took back if `amount` is negative."""

    type = "stack_changed"


class LimitSet(Event):
    type = "limit_set"
    kind: LimitKind
    setter: Setter
    before: int | None
    value: int | None
    effective_at: int
    actor: int | None
    reason: str


class BreakTaken(Event):
    type = "break_taken"
    until: int


class SuspensionChanged(Event):
    type = "suspension_changed"
    suspended: bool
    actor: int | None
    reason: str
    setter: Imposer = "operator"


class AssignedToKey(Event):
    """Relabels as `key` the protections that an API key set as `operator` in release 0.2.0."""

    type = "assigned_to_key"
    protections: tuple[Imposed, ...]


class AccountClosed(Event):
    type = "account_closed"
    actor: int | None


AnyPayment = StakeHeld | StakeReturned | StakeSettled | StackChanged
AnyMovement = ChipsIssued | BalanceAdjusted | ChipsTransferred | AnyPayment
AnyProtection = LimitSet | BreakTaken | SuspensionChanged | AssignedToKey | AccountClosed
AnyEvent = AnyMovement | AnyProtection
EVENTS: tuple[type[Event], ...] = get_args(AnyEvent)
MOVEMENT_TYPES = [kind.type for kind in get_args(AnyMovement)]
PROTECTION_TYPES = [kind.type for kind in get_args(AnyProtection)]
