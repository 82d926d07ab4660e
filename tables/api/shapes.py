"""The API's bodies. The OpenAPI schema is generated from these."""

from typing import Annotated, Any, Literal, NotRequired, TypedDict

from msgspec import UNSET, Meta, Struct, UnsetType, structs

from ledger.refusals import Code
from ledger.wallets.decide import MOST_CENTS
from ledger.wallets.events import LimitKind, Setter
from ledger.wallets.stream import Side
from tables.api.components import Field, give_names, tagged_union
from tables.blackjack import events
from tables.blackjack.commands import Play, Scope
from tables.blackjack.hands import Hand, Outcome
from tables.blackjack.record import Record
from tables.blackjack.rules import Game, Rules
from tables.blackjack.state import Phase
from tables.reading.lobby import Listing

Cents = Annotated[int, Meta(ge=0, le=MOST_CENTS)]
Moment = Annotated[str, Meta(extra_json_schema={"format": "date-time"})]


class NewTable(Struct, forbid_unknown_fields=True):
    game: str


class NewLimits(Struct, forbid_unknown_fields=True):
    """A limit that is left out stays as it is; null removes it."""

    daily_stake: Cents | UnsetType | None = UNSET
    daily_loss: Cents | UnsetType | None = UNSET


class Me(TypedDict):
    id: int
    name: str
    balance: int
    held: int


class PendingLimit(TypedDict):
    kind: LimitKind
    setter: Literal["player", "operator"]
    by: Side
    value: int | None
    effective_at: Moment


class Limits(TypedDict):
    daily_stake: int | None
    daily_loss: int | None
    pending: list[PendingLimit]


class Games(TypedDict):
    results: list[Game]
    next: None


class Lobby(TypedDict):
    results: list[Listing]
    next: str | None


class Holder(TypedDict):
    spot: int
    player: int
    name: str | None


class Spot(Holder):
    bet: int
    ready: bool
    insurance: int | None
    net: int | None
    hands: list[Hand]


class Turn(TypedDict):
    spot: int
    hand: int
    player: int


class You(TypedDict):
    player: int
    balance: int
    held: int
    legal: list[Play]
    prices: dict[str, int]
    largest_bets: dict[str, int]
    doubled_bets: dict[str, int]


class TableRoom(TypedDict):
    room: str
    rounds_left: int | None
    waiting: bool


class View(TypedDict):
    table: str
    version: int
    game: str
    shared: bool
    spot_count: int
    round: int
    phase: Phase
    closed: bool
    rules: Rules
    shoe: list[int]
    commitment: str
    cards_drawn: int
    dealer: list[str]
    dealer_total: int
    dealer_soft: bool
    face_down: bool
    spots: list[Spot]
    reserved: list[Holder]
    turn: Turn | None
    last_round: str | None
    seating: TableRoom | None
    seconds_left: float | None
    you: You


def _published_fields(kind: type[events.Event]) -> list[Field]:
    stored = [(field.name, field.type, field.default) for field in structs.fields(kind)]
    return [("version", int), ("at", Moment), *stored]


Event: Any = tagged_union(
    (kind.__name__, kind.type, _published_fields(kind)) for kind in events.EVENTS
)


class Reply(TypedDict):
    id: str
    events: list[Event]
    view: View


class Error(TypedDict):
    code: Code
    message: str
    reason: NotRequired[Literal[LimitKind, "break", "suspension", "top_up", "outside"]]
    until: NotRequired[Moment | None]
    next: NotRequired[Annotated[str, Meta(description="A cursor to go on from")]]


class Standing(TypedDict):
    stake: Error | None
    top_up: Error | None


class Refusal(TypedDict):
    error: Error
    id: NotRequired[str | None]
    view: NotRequired[View]


class PlayedRound(TypedDict):
    id: str
    table: str
    room: str | None
    number: int
    ended_at: Moment
    status: Literal["settled", "voided"]
    bet: int
    staked: int
    net: int
    outcomes: list[Outcome]


class History(TypedDict):
    results: list[PlayedRound]
    next: str | None


class RoundRecord(Record):
    ended_at: Moment
    events: list[Event]


class Mistake(TypedDict):
    """A legal move that is not the chart's, and the cents that it loses on average."""

    move: Play
    cost: int


class Hint(TypedDict):
    move: Play
    why: str
    version: int
    mistakes: list[Mistake]


class MoveValue(TypedDict):
    """A move's expected net from a full shoe: as a share of the bet, and in cents."""

    move: Play
    share: float
    net: int


class Decision(TypedDict):
    step: int
    spot: int
    hand: int
    cards: list[str]
    up: str
    move: Play
    chart: Play
    why: str
    mistake: bool
    cost: int
    index_play: bool
    running_count: int | None
    true_count: int | None
    legal: list[MoveValue]


class Review(TypedDict):
    decisions: list[Decision]


give_names(
    Event=Event, ErrorCode=Code, Play=Play, Phase=Phase, Outcome=Outcome, PauseScope=Scope,
    LimitKind=LimitKind, Setter=Setter,
)  # fmt: skip
