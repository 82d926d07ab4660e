"""What players, operators and the clock may ask of a room."""

from typing import Literal

from msgspec import Struct

from tables.blackjack.rules import Game
from tables.rooms.facts import TableFacts

HostsOrder = Literal[
    "start", "remove", "renew", "pause", "resume", "hand_over", "restack", "rematch"
]


class Command(Struct, frozen=True, omit_defaults=True, gc=False):
    """A command is stored in the first event that it causes, so an audit can decide it again."""

    type: Literal["create", "join", "leave", "close", "advance", HostsOrder]
    actor: int | None = None  # None if the site itself or its command line gave the command.
    player: int | None = None  # The member whom a host's order concerns.
    reason: str | None = None  # Only an operator's `close` has one.
    game: Game | None = None  # The game as it stands, for a command that may open a table.
    chips: int = 0
    rounds: int | None = None
    rematch: str | None = None  # The id that `rematch` gives the new room.
    # A rematch is created with the room that it follows, that room's watch label and its members.
    previous: str | None = None
    watch_label: str | None = None
    players: tuple[int, ...] = ()
    # The rest is how things stood outside the room when the command was decided.
    tables: tuple[TableFacts, ...] = ()
    excluded: tuple[int, ...] = ()  # Members who are on a break, suspended or have no account.
