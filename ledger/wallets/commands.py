"""What may be asked of a wallet away from the tables. Amounts are in cents."""

from collections.abc import Mapping

from msgspec import Struct

from ledger.wallets import events as e


class Welcome(Struct):
    cents: int


class TopUp(Struct):
    minimum_bet: int


class Adjust(Struct):
    cents: int
    actor: int | None
    reason: str
    round: str | None = None
    approver: int | None = None


class Transfer(Struct):
    """With `up_to`, a withdrawal that exceeds the balance takes all of it, and is not refused."""

    cents: int
    actor: int
    reference: str
    up_to: bool = False
    addressee: str | None = None


class SetLimits(Struct):
    """A value of None removes that limit."""

    values: Mapping[e.LimitKind, int | None]
    setter: e.Setter
    actor: int | None
    reason: str


class InheritLimit(Struct):
    """Gives a new player a limit, which is `today` cents until `midnight` and `later` after."""

    kind: e.LimitKind
    today: int
    midnight: int
    later: int | None
    reason: str


class TakeBreak(Struct):
    until: int


class SetSuspended(Struct):
    suspended: bool
    setter: e.Imposer
    actor: int | None
    reason: str


class Close(Struct):
    actor: int | None


class AssignToKey(Struct):
    protections: tuple[e.Imposed, ...]


Command = (
    Welcome
    | TopUp
    | Adjust
    | Transfer
    | SetLimits
    | InheritLimit
    | TakeBreak
    | SetSuspended
    | Close
    | AssignToKey
)
