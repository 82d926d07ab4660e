"""Finds a player's rounds, and sums them up."""

from typing import Any, NamedTuple, TypeVar, cast

from django.db.models import Count, F, Q, QuerySet, Sum

from tables.blackjack.hands import Outcome
from tables.models import Seat, Total
from tables.models.projections import OUTCOME_BITS
from tables.reading import history
from tables.reading.paging import Page, past, place_at, take, window_edge

Rows = TypeVar("Rows", bound=QuerySet[Any])

# These outcomes describe a whole round. Any other matches a round in which some hand ended so.
_ROUND_RESULTS = {
    "win": Q(net__gt=0),
    "push": Q(net=0, voided=False),
    "lose": Q(net__lt=0),
    "voided": Q(voided=True),
}


class Search(NamedTuple):
    start: int | None = None
    end: int | None = None
    table: str = ""
    outcome: str = ""


def find(player: int, search: Search, before: str = "") -> Page[Seat]:
    # Give one bound on each side. With two, SQLite may scan the index from the looser one.
    seats, start = history.seats_of(player), search.start or 0
    if before:
        seats = seats.filter(past(Seat, history.ORDER, before))
    elif search.end is not None:
        seats = seats.filter(ended_at__lt=search.end)
    narrowed = search.table or search.outcome
    edge = window_edge(seats.filter(ended_at__gte=start), "ended_at") if narrowed else None
    found = _matching(seats.filter(ended_at__gte=edge or start), search)
    return take(found, history.PAGE, lambda seat: place_at(history.key_of(seat).values()), edge)


def _matching(seats: Rows, search: Search) -> Rows:
    seats = _at_table(seats, search)
    if search.outcome in _ROUND_RESULTS:
        return seats.filter(_ROUND_RESULTS[search.outcome])
    if search.outcome:
        bit = OUTCOME_BITS[cast("Outcome", search.outcome)]
        return seats.alias(bit=F("outcomes").bitand(bit)).filter(bit=bit)
    return seats


def _at_table(rows: Rows, search: Search) -> Rows:
    # `iexact` keeps the database off the table's index, by which it might read all of a busy
    # table's rows.
    return rows.filter(table__iexact=search.table) if search.table else rows


def totals(player: int, search: Search) -> dict[str, int | None]:
    """Sums the rounds, stakes and net that `find` lists, from a bounded number of rows.

    Rounds in rooms are left out, since their chips are not the house's.
    `since` is set if the sums leave out rounds that ended before that time.
    """
    money = {"staked": Sum("staked", default=0), "net": Sum("net", default=0)}
    seats, since = _latest(history.seats_of(player), "ended_at", search)
    if since is None or search.outcome:
        sums = _matching(seats, search).house().aggregate(rounds=Count("number"), **money)
    else:
        # Sums by the quarter-hour reach much further back, but hold no outcomes or void rounds.
        quarters, since = _latest(Total.objects.filter(player_id=player), "quarter", search)
        sums = _at_table(quarters, search).aggregate(rounds=Sum("rounds", default=0), **money)
    return sums | {"since": since}


def _latest(rows: Rows, time: str, search: Search) -> tuple[Rows, int | None]:
    """One window of the latest rows in the search's days, and its edge if it cuts them short."""
    if search.end is not None:
        rows = rows.filter(**{f"{time}__lt": search.end})
    edge = window_edge(rows.filter(**{f"{time}__gte": search.start or 0}), time)
    return rows.filter(**{f"{time}__gte": edge or search.start or 0}), edge
