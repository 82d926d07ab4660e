"""What a room knows of its tables. Commands store it, so that an audit can decide them again."""

from msgspec import Struct

from tables.blackjack.seating import Seating
from tables.blackjack.state import Table


class TableFacts(Struct, frozen=True, omit_defaults=True, gc=False):
    id: str
    version: int
    round: int
    opened_at: int  # When that round opened.
    seating: Seating
    players_in: tuple[int, ...]  # They can pay the minimum bet, and are not leaving.
    at_stake: dict[int, int]  # What each player has on cards that are dealt and not yet settled.
    finished: bool = False
    idle: bool = False  # No clock is running, and that is not because the casino is paused.
    retired: bool = False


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
    )
