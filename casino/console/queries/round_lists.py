"""Lists of ended rounds."""

from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import GreaterThan

from casino.console.queries.paging import SIZE, newest_first
from casino.console.queries.totals import Crowd
from ledger.models import Player
from tables.blackjack.hands import Outcome
from tables.blackjack.state import round_id
from tables.models import Round, Seat
from tables.models.projections import OUTCOME_BITS
from tables.reading.history import outcome_names
from tables.reading.paging import Page

WINS_SEARCHED = 1000
_ALSO_MATCHES: dict[Outcome, tuple[Outcome, ...]] = {
    "win": ("blackjack",),
    "lose": ("bust", "surrender"),
}
_BY_TIME = ("ended_at", "table", "number")


@dataclass
class Criteria:
    player: Player | None = None
    table: str = ""
    game: str = ""
    since: int | None = None
    until: int | None = None
    outcome: Outcome | None = None
    least_stake: int | None = None
    least_win: int | None = None
    timed_out: bool = False
    voided: bool = False


@dataclass
class ListedRound:
    """A round in a list. When filtered by player, the money and outcomes are that player's."""

    id: str
    table: str
    game: str
    ended_at: int
    staked: int
    net: int
    outcomes: list[str]
    timed_out: bool
    voided: bool
    players: list[tuple[int, str]]


def find(criteria: Criteria, before: str = "", size: int = SIZE) -> Page[ListedRound]:
    period, wanted = _period(criteria), _wanted(criteria)
    page: Page[Round] | Page[Seat]
    if criteria.player:
        seats = _seats_with_rounds().filter(period, player=criteria.player)
        at_table = Q(table=criteria.table) if criteria.table else Q()
        page = newest_first(seats, _BY_TIME, before, wanted & at_table, size)
    elif criteria.table:
        at_one_table = Round.objects.filter(table=criteria.table)
        page = newest_first(at_one_table, ("number",), before, wanted & period, size)
    else:
        page = newest_first(Round.objects.filter(period), _BY_TIME, before, wanted, size)
    return Page(_listed(page.rows), page.next, page.searched_to)


def _seats_with_rounds() -> QuerySet[Seat]:
    round = Round.objects.filter(table=OuterRef("table"), number=OuterRef("number"))
    return Seat.objects.annotate(
        game=Subquery(round.values("game")), timed_out=Subquery(round.values("timed_out"))
    )


def _given(**lookups: object) -> Q:
    return Q(**{lookup: value for lookup, value in lookups.items() if value is not None})


def _period(criteria: Criteria) -> Q:
    return _given(ended_at__gte=criteria.since, ended_at__lte=criteria.until)


def _wanted(criteria: Criteria) -> Q:
    wanted = _given(
        game=criteria.game or None,
        staked__gte=criteria.least_stake,
        net__gte=criteria.least_win,
        timed_out=criteria.timed_out or None,
        voided=criteria.voided or None,
    )
    if criteria.outcome:
        kinds = (criteria.outcome, *_ALSO_MATCHES.get(criteria.outcome, ()))
        bits = sum(OUTCOME_BITS[kind] for kind in kinds)
        wanted &= Q(GreaterThan(F("outcomes").bitand(bits), 0))
    return wanted


def _listed(rows: list[Round] | list[Seat]) -> list[ListedRound]:
    listed = {
        (row.table, row.number): ListedRound(
            id=round_id(row.table, row.number),
            table=row.table,
            game=row.game,  # type: ignore[union-attr]
            ended_at=row.ended_at,
            staked=row.staked,
            net=row.net,
            outcomes=outcome_names(row.outcomes),
            timed_out=row.timed_out,  # type: ignore[union-attr]
            voided=row.voided,
            players=[],
        )
        for row in rows
    }
    # Django skips the query for an empty list. A dummy id keeps the number of queries fixed.
    tables, numbers = zip(("", 0), *listed, strict=True)
    seats = Seat.objects.filter(table__in=tables, number__in=numbers)
    columns = ("table", "number", "player", "player__username")
    for table, number, player, name in seats.values_list(*columns):
        if (table, number) in listed:
            listed[table, number].players.append((player, name))
    return list(listed.values())


class Win(NamedTuple):
    player: int
    name: str
    round: str
    net: int


def largest_wins(crowd: Crowd, count: int = 6) -> list[Win]:
    """No index tells bots from people, so either's wins are picked from the largest of all."""
    columns = ("player", "player__username", "player__is_bot", "table", "number", "net")
    largest = Seat.objects.filter(net__gt=0).order_by("-net").values_list(*columns)
    searched = largest[: count if crowd == "all" else WINS_SEARCHED]
    return [
        Win(player, name, round_id(table, number), net)
        for player, name, is_bot, table, number, net in searched
        if crowd in ("all", "bots" if is_bot else "people")
    ][:count]
