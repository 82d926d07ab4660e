"""Who sits at a room's table, with what stack, and how far its tournament has come."""

from msgspec import Struct


class Member(Struct, frozen=True, omit_defaults=True, gc=False):
    spot: int
    player: int
    stack: int  # It includes the chips that are staked, so it changes only when they are settled.
    fresh_stacks: int = 0
    # What the room ordered while the member had cards, to be done when the round ends.
    leaving: bool = False
    next_stack: int | None = None


class Seating(Struct, frozen=True, gc=False):
    room: str
    rounds_left: int | None  # It counts the open round. None in a room without an end.
    members: tuple[Member, ...] = ()  # In spot order.
    waiting: bool = False  # No round opens until the room says `go_on`.

    def member(self, player: int | None) -> Member | None:
        for member in self.members:
            if member.player == player:
                return member
        return None
