"""Finds a player's rounds, and sums them up."""

from typing import NamedTuple, cast

from django.db.models import F, QuerySet, Sum

from ledger import clock
from tables.blackjack.hands import Outcome
from tables.models import Seat, Total
from tables.models.projections import OUTCOME_BITS
from tables.reading import history
from tables.reading.paging import Page, window_edge

DAYS_SUMMED = 30
MOST_DAYS_SUMMED = 366


class Search(NamedTuple):
    start: int | None = None
    end: int | None = None
    table: str = ""
    outcome: str = ""


def find(player: int, search: Search, before: str = "", earlier: int | None = None) -> Page[Seat]:
    # Give one bound on each side. With two, SQLite may scan the index from the looser one.
    seats, start = history.seats_of(player), search.start or 0
    if before:
        seats = history.before(seats, before)
    elif (end := earlier or search.end) is not None:
        seats = seats.filter(ended_at__lt=end)
    narrowed = search.table or search.outcome
    edge = window_edge(seats.filter(ended_at__gte=start), "ended_at") if narrowed else None
    return history.first_page(_matching(seats.filter(ended_at__gte=edge or start), search), edge)


def _matching(seats: QuerySet[Seat], search: Search) -> QuerySet[Seat]:
    if search.table:
        # With `table=`, the database might use the table's index and read all of a busy table's
        # seats.
        seats = seats.filter(table__iexact=search.table)
    if search.outcome == "voided":
        return seats.filter(voided=True)
    if search.outcome:
        bit = OUTCOME_BITS[cast("Outcome", search.outcome)]
        return seats.alias(bit=F("outcomes").bitand(bit)).filter(bit=bit)
    return seats


def totals(player: int, search: Search) -> dict[str, int | None]:
    """Sums rounds, stakes and net. `days` is set if only the search's last days were summed."""
    end = clock.now() + 1 if search.end is None else search.end
    days = DAYS_SUMMED if search.start is None else MOST_DAYS_SUMMED
    start = max(search.start or 0, end - days * clock.DAY)
    rows = Total.objects.filter(player_id=player, quarter__gte=start)
    if search.end is not None:  # With no end, rounds dated ahead of the clock must count too.
        rows = rows.filter(quarter__lt=end)
    if search.table:
        rows = rows.filter(table__iexact=search.table)
    sums = rows.aggregate(**{name: Sum(name, default=0) for name in ("rounds", "staked", "net")})
    return sums | {"days": None if start == search.start else days}
