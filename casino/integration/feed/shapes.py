"""The feed's items, as readers get them. A stored field that is not declared here is not sent."""

from typing import Literal, TypedDict

from msgspec import Struct

from ledger.wallets.events import LimitKind
from ledger.wallets.stream import Side
from tables.api.shapes import Moment
from tables.rooms.state import Ending


class AboutPlayer(Struct, kw_only=True, gc=False):
    """Both ids are null for a player who was not made through this API.

    `outside_id` is null too once the account is closed.
    """

    player: int | None
    outside_id: str | None = None


class PlayerResult(AboutPlayer):
    staked: int
    net: int


class EndedRound(Struct, gc=False):
    """In a voided round the stakes went back, so each player's `staked` and `net` are 0."""

    id: str
    table: str
    game: str
    voided: bool
    players: list[PlayerResult]


class PlayerStanding(AboutPlayer):
    chips: int
    place: int
    rounds_played: int | None = None
    bot: bool = False


class EndedRoom(Struct, gc=False):
    """`chips` is each starting stack. A room's chips are its own, and move no balance."""

    id: str
    game: str
    chips: int
    rounds: int | None
    started: bool
    ending: Ending
    players: list[PlayerStanding]
    # Only the house's tournaments have these.
    name: str | None = None
    title: str | None = None
    starts_at: Moment | None = None
    season: str | None = None


class Adjustment(AboutPlayer):
    amount: int
    balance: int


class TransferredChips(AboutPlayer):
    """`reference` is the one in the transfer's answer."""

    reference: str
    amount: int
    balance: int


class LimitChange(AboutPlayer):
    kind: LimitKind
    setter: Literal["player", "operator"]
    value: int | None
    effective_at: Moment
    by: Side | None = None  # It is null in an item from release 0.2.0.


class Break(AboutPlayer):
    until: Moment


class SuspensionChange(AboutPlayer):
    """`by` changed its own suspension. `suspended` is true while any side's holds.

    `by` and `suspended_by` are null in an item from release 0.2.0.
    """

    suspended: bool
    by: Side | None = None
    suspended_by: list[Side] | None = None


class Alarm(Struct):
    """Its details may name any player, so only the console shows them."""

    kind: str


class Restore(Struct):
    number: int


class NoData(Struct):
    pass


class Item(Struct, tag_field="type", gc=False):
    id: str
    at: Moment


class RoundEndedItem(Item, tag="round.ended"):
    data: EndedRound


class RoomEndedItem(Item, tag="room.ended"):
    data: EndedRoom


class BalanceAdjustedItem(Item, tag="balance.adjusted"):
    data: Adjustment


class ChipsTransferredItem(Item, tag="chips.transferred"):
    data: TransferredChips


class LimitSetItem(Item, tag="limit.set"):
    data: LimitChange


class BreakTakenItem(Item, tag="break.taken"):
    data: Break


class SuspensionChangedItem(Item, tag="suspension.changed"):
    data: SuspensionChange


class PlayerClosedItem(Item, tag="player.closed"):
    data: AboutPlayer


class AlarmRaisedItem(Item, tag="alarm.raised"):
    data: Alarm


class SiteRestoredItem(Item, tag="site.restored"):
    data: Restore


class FeedResumedItem(Item, tag="feed.resumed"):
    """The site had no reader for a while, and what happened then is not in the feed."""

    data: NoData


AnyItem = (
    RoundEndedItem
    | RoomEndedItem
    | BalanceAdjustedItem
    | ChipsTransferredItem
    | LimitSetItem
    | BreakTakenItem
    | SuspensionChangedItem
    | PlayerClosedItem
    | AlarmRaisedItem
    | SiteRestoredItem
    | FeedResumedItem
)


class Feed(TypedDict):
    results: list[AnyItem]
    next: str
