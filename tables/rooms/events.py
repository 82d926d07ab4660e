"""What can happen to a room. Money is in cents, and a player is an id."""

from typing import ClassVar, Literal

from msgspec import Struct

from tables.blackjack.rules import Game
from tables.rooms.commands import Command
from tables.rooms.state import Ending, Schedule, Standing


class Event(Struct, kw_only=True, omit_defaults=True):
    type: ClassVar[str]
    command: Command | None = None  # Only the first event of each command has it.


class RoomCreated(Event):
    type = "room_created"
    host: int
    game: str
    chips: int
    rounds: int | None
    watch_label: str
    previous: str | None = None
    engine: int = 1
    min_bet: int = 0
    schedule: Schedule | None = None


class MemberJoined(Event):
    type = "member_joined"
    player: int
    bot: bool = False


class MemberLeft(Event):
    type = "member_left"
    player: int
    why: Literal["left", "removed", "excluded"]
    table: str | None = None  # The table that must unseat them, if they have a seat.
    kept_chips: int = 0
    # What their table had counted while they sat at it.
    rounds_played: int = 0
    fresh_stacks: int = 0


class HostChanged(Event):
    type = "host_changed"
    player: int


class LinksRenewed(Event):
    """Release 0.2.0 stored no labels. It derived them from a count, which a restore can repeat."""

    type = "links_renewed"
    watch_label: str | None = None
    revoked_label: str | None = None


class RoomStarted(Event):
    type = "room_started"


class TableAdded(Event):
    """A table opens, with these players on its first spots and `chips` for each."""

    type = "table_added"
    table: str
    game: Game
    players: tuple[int, ...]
    chips: int


class SeatGiven(Event):
    type = "seat_given"
    player: int
    table: str
    chips: int


class FreshStackGiven(Event):
    type = "fresh_stack_given"
    player: int
    table: str | None  # None if they have no seat. The next event then gives them one.


class TableReleased(Event):
    """A table that waited after this round may go on."""

    type = "table_released"
    table: str
    round: int


class RoomPaused(Event):
    type = "room_paused"


class RoomResumed(Event):
    type = "room_resumed"


class RoomClosed(Event):
    """No more cards are dealt. The room ends as soon as those on the tables are played out."""

    type = "room_closed"
    why: Ending


class RoomEnded(Event):
    type = "room_ended"
    standings: tuple[Standing, ...]


class RepeatsStopped(Event):
    """No week follows this one."""

    type = "repeats_stopped"


class RematchMade(Event):
    type = "rematch_made"
    room: str


AnyEvent = (
    RoomCreated | MemberJoined | MemberLeft | HostChanged | LinksRenewed | RoomStarted | TableAdded
    | SeatGiven | FreshStackGiven | TableReleased | RoomPaused | RoomResumed | RoomClosed
    | RoomEnded | RepeatsStopped | RematchMade
)  # fmt: skip
