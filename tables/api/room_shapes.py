"""The bodies of the calls about rooms. A room's own view is in `tables.rooms.views`."""

from typing import Annotated, Any, Literal, TypedDict

from msgspec import Meta, Struct

from tables.api.components import give_names
from tables.api.shapes import Cents, Moment
from tables.rooms.state import Ending, Status
from tables.wording.reactions import REACTIONS

ReactionName: Any = Literal[tuple(REACTIONS)]


class NewRoom(Struct, forbid_unknown_fields=True):
    """`chips` is each starting stack. With `rounds` null, the room has no end."""

    game: str
    chips: Cents
    rounds: int | None


class Invitation(Struct, forbid_unknown_fields=True):
    invite: str


class NamedMember(Struct, forbid_unknown_fields=True):
    player: Annotated[int, Meta(ge=1, le=2**63 - 1)]


class NewReaction(Struct, forbid_unknown_fields=True):
    reaction: ReactionName


class Empty(Struct, forbid_unknown_fields=True):
    pass


class JoinedRoom(TypedDict):
    """`place` and `final_chips` are your result, once the room has ended."""

    id: str
    status: Status
    game: str
    chips: int
    rounds: int | None
    host: int
    joined_at: Moment
    ended_at: Moment | None
    place: int | None
    final_chips: int | None


class JoinedRooms(TypedDict):
    results: list[JoinedRoom]
    next: str | None


give_names(RoomStatus=Status, RoomEnding=Ending, ReactionName=ReactionName)
