"""What may be asked of a room. A command stores facts about the tables, for audits to use."""

from typing import Literal

from msgspec import Struct

from tables.blackjack.rules import Game
from tables.blackjack.seating import Seating
from tables.blackjack.state import Table
from tables.rooms.state import Hindrance, Schedule

HostsOrder = Literal[
    "start", "remove", "renew", "pause", "resume", "hand_over", "restack", "rematch", "add_bots",
    "stop_repeating",
]  # fmt: skip


class TableFacts(Struct, frozen=True, omit_defaults=True, gc=False):
    id: str
    version: int
    round: int
    opened_at: int  # When that round opened.
    seating: Seating
    players_in: tuple[int, ...]  # The members who can pay the minimum bet, and are not leaving.
    at_stake: dict[int, int]  # What each player has on cards that are dealt and not yet settled.
    finished: bool = False
    idle: bool = False  # No clock is running, and that is not because the casino is paused.
    retired: bool = False
    # The players who have cards on a bet that they placed themselves.
    bettors: tuple[int, ...] = ()


def facts_of(table: Table) -> TableFacts:
    if table.seating is None:
        raise LookupError(f"table {table.id} belongs to no room")
    dealt = table.spots if table.stage in ("insurance", "playing") else ()
    return TableFacts(
        id=table.id,
        version=table.version,
        round=table.round,
        opened_at=table.opened_at,
        seating=table.seating,
        players_in=tuple(member.player for member in table.members_in if not member.leaving),
        at_stake={spot.player: spot.staked for spot in dealt},
        finished=table.finished,
        idle=table.deadline is None and "casino" not in table.paused_by,
        retired="retired" in table.paused_by,
        bettors=tuple(table.bettors) if dealt and table.seating.engine >= 2 else (),
    )


class Command(Struct, frozen=True, omit_defaults=True, gc=False):
    """A command is stored in the first event that it causes, so an audit can decide it again."""

    type: Literal["create", "join", "leave", "close", "advance", HostsOrder]
    actor: int | None = None  # None if the site itself or its command line gave the command.
    player: int | None = None  # The member whom a host's order concerns.
    reason: str | None = None  # Only an operator's command has one.
    game: Game | None = None  # The game as it stands, for a command that may open a table.
    chips: int = 0
    rounds: int | None = None
    min_bet: int = 0
    engine: int = 1
    schedule: Schedule | None = None  # With one, `create` makes a tournament of the house.
    rematch: str | None = None  # The id that `rematch` gives the new room.
    # A rematch is created with the room that it follows, that room's watch label and its members.
    previous: str | None = None
    watch_label: str | None = None  # For `renew`, this is the new one.
    players: tuple[int, ...] = ()  # For `add_bots`, these are the bots.
    # These record the facts from outside the room on which the command was decided.
    tables: tuple[TableFacts, ...] = ()
    excluded: tuple[int, ...] = ()  # Members who are on a break, suspended or have no account.
    casino_paused_until: int = 0  # When the casino's last pause ended, or now if it is paused.
    hindrance: Hindrance | None = None  # Why a tournament that is due cannot start.
    after_restore: bool = False  # True if the site is repeating a host's order that a restore lost.
