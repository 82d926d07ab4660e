"""The games, and the shared tables with their free spots."""

from typing import TypedDict

from ledger.prepared import Query, prepared
from tables import models
from tables.blackjack.rules import Rules
from tables.blackjack.state import Phase, Table
from tables.reading.paging import take

PAGE = 100


class Listing(TypedDict):
    id: str
    game: str
    rules: Rules
    phase: Phase
    players: int
    free_spots: list[int]


def games() -> list[models.Game]:
    """The games that are offered. There is always one, unless the rules of all are damaged."""
    return [game for game in all_games() if not (game.retired or game.is_damaged)]


def first_game() -> str:
    """The game for a player who names none. It is a damaged one only if there is no other."""
    return min(all_games(), key=lambda game: (game.retired, game.is_damaged)).name


def damaged_games() -> list[str]:
    return [game.name for game in all_games() if game.is_damaged]


def all_games() -> list[models.Game]:
    """Every game, including the retired ones, whose rounds are still in the history."""
    return _all_games()


@prepared
def _all_games() -> Query:
    return models.Game.objects.order_by("number")


def private_table_id(player: int, game: models.Game) -> str:
    """The id of a player's private table for a game.

    It follows from the two, so a player can never have a second table for one game. It is short
    because every event repeats it.
    """
    return f"p{player}g{game.number}"


def lowest_minimum_bet() -> int:
    return min((game.current.rules.min_bet for game in games()), default=0)


def listings(after: str = "") -> tuple[list[Listing], str | None]:
    """A page of the shared tables that are not closed, and the id that the next comes after."""
    offered = models.Game.objects.filter(retired=False).values("name")
    tables = models.Table.objects.shared().filter(closed=False, game__in=offered)
    page = take(tables.filter(id__gt=after).order_by("id"), PAGE, lambda row: row.id)
    return [_listing(row.current) for row in page.rows], page.next


def _listing(table: Table) -> Listing:
    holders = table.holders
    return Listing(
        id=table.id,
        game=table.game.name,
        rules=table.game.rules,
        phase=table.phase,
        players=len(set(holders.values())),
        free_spots=[spot for spot in range(1, table.spot_count + 1) if spot not in holders],
    )
