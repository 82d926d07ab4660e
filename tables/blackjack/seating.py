"""Who sits at a room's table, with what stack, and how far its tournament has come."""

from msgspec import Struct
from msgspec.structs import replace

from tables.blackjack.rules import Game

# The version of the rooms' logic that a new room gets, and keeps for life. Its tables have it in
# their seating. docs/formats/README.md says how the versions differ.
ROOM_ENGINE = 2


class Member(Struct, frozen=True, omit_defaults=True, gc=False):
    spot: int
    player: int
    stack: int  # It includes the chips that are staked, so it changes only when they are settled.
    fresh_stacks: int = 0
    # These two hold what the room ordered while the member had cards, until the round ends.
    leaving: bool = False
    next_stack: int | None = None
    rounds_played: int = 0  # The settled rounds in which they placed their own bet.


class Seating(Struct, frozen=True, gc=False):
    room: str
    rounds_left: int | None  # This includes the open round. It is None in a room with no end.
    members: tuple[Member, ...] = ()  # In spot order.
    waiting: bool = False  # No round opens until the room says `go_on`.
    engine: int = 1
    min_bet: int = 0  # The room's own minimum, if it has one.

    def member(self, player: int | None) -> Member | None:
        for member in self.members:
            if member.player == player:
                return member
        return None


def with_minimum(game: Game, min_bet: int) -> Game:
    """The game with its minimum bet raised to a room's, as far as its maximum allows."""
    rules = game.rules
    if min_bet <= rules.min_bet:
        return game
    return replace(game, rules=replace(rules, min_bet=min(min_bet, rules.max_bet)))
