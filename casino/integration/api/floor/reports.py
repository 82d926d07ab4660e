"""Reports of settled play, and the period statement."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from itertools import islice
from typing import Annotated, TypedDict

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType
from rest_framework.request import Request
from rest_framework.response import Response

from casino.console.forms.filters import PeriodFilter
from casino.console.queries import totals
from casino.console.queries.statement import statement_for
from casino.console.queries.totals import Crowd, Figures, Grouping, Period, ReportLine
from casino.integration.api.base import OperatorEndpoint
from casino.integration.api.floor.parameters import (
    PAGE,
    Cursor,
    next_link,
    place_in,
    query,
    with_query,
)
from casino.proof.database.snapshot import one_snapshot
from ledger.refusals import bad_input
from tables.api.schema import described
from tables.writing.operating import tidy_name

_OURS = "SELECT player_id FROM integration_outsideplayer"


class PeriodQuery(Struct, forbid_unknown_fields=True):
    first: Annotated[date, Meta(description="By default, 13 days before `last`")] | UnsetType = (
        UNSET
    )
    last: Annotated[date, Meta(description="By default, today")] | UnsetType = UNSET
    crowd: Crowd = "all"


class ReportQuery(PeriodQuery):
    by: Grouping = "day"
    cursor: Cursor = ""


class PlayFigures(TypedDict):
    """`net` is what players won. The return is a share of `bet`, the first bets."""

    rounds: int
    bet: int
    staked: int
    net: int
    return_percent: float | None


class ReportRow(PlayFigures, total=False):
    """Has the fields that say which day, game, table or player it is for.

    `game_revision` is the revision that set the rules, so retiring a game starts no new row.
    """

    day: date
    game: str
    game_revision: int
    table: str
    player: int
    outside_id: str
    name: str


class Report(TypedDict):
    """`total` is the whole casino's, for the whole period."""

    first: date
    last: date
    total: PlayFigures
    results: list[ReportRow]
    next: str | None


class PeriodStatement(TypedDict):
    """`closing` is what the wallets state, and `difference` is how far it is from `expected`.

    `unreadable` names any damaged event whose wallet is left out of `opening` or `closing`.
    """

    first: date
    last: date
    opening: int
    cashier: int
    transfers: int
    adjustments: int
    revenue: int
    expected: int
    closing: int
    difference: int
    unreadable: list[str]


# These fields identify a line of each grouping, and make up its cursor.
_KEYS: dict[Grouping, tuple[str, ...]] = {
    "day": ("day",),
    "game": ("game", "game_revision"),
    "table": ("table",),
    "player": ("outside_id", "name", "player"),
}


def _period(asked: PeriodQuery) -> Period:
    crowd = "" if asked.crowd == "all" else asked.crowd
    form = PeriodFilter({"first": asked.first or "", "last": asked.last or "", "crowd": crowd})
    if not form.is_valid():
        field, [problem, *_] = next(iter(form.errors.items()))
        raise bad_input(
            f"{field}: give a year from 1970 to 9000" if field in form.fields else problem
        )
    return form.period()


def _lines(period: Period, by: Grouping, last_shown: str) -> Iterator[ReportLine]:
    """The lines after the one whose key is in `last_shown`. Play never changes their order."""
    key = msgspec.json.decode(last_shown) if last_shown else None
    if key and key.keys() != set(_KEYS[by]):
        raise bad_input("that cursor is from another report")
    if by == "day":
        last = (
            min(period.last, date.fromisoformat(key["day"]) - timedelta(1)) if key else period.last
        )
        return totals.lines(replace(period, last=last), by)
    if by == "game":
        # These are sorted in Python, because a site has few games and each has few revisions.
        lines = sorted(totals.lines(period, by), key=lambda line: line[0])
        return (line for line in lines if not key or line[0] > (key["game"], key["game_revision"]))
    if by == "table":
        # A tidy name has only letters, digits, - and _, so it is safe inside quotes.
        around = (
            'SELECT sums.* FROM ({sums}) sums JOIN tables_table ON id = "table"'
            f" WHERE (owner_id IS NULL OR owner_id IN ({_OURS}))"
            f" AND id > '{(key and tidy_name(key['table'])) or ''}' ORDER BY id LIMIT {PAGE + 1}"
        )
    else:
        around = (
            "SELECT outside_id, username, sums.* FROM ({sums}) sums"
            " JOIN integration_outsideplayer USING (player_id) JOIN ledger_player ON id = player_id"
            f" WHERE id > {key['player'] if key else 0:d} ORDER BY id LIMIT {PAGE + 1}"
        )
    return totals.lines_of(totals.sums_by(period, by), around)


def _figures(figures: Figures) -> PlayFigures:
    percent = figures.return_percent
    return PlayFigures(
        rounds=figures.rounds,
        bet=figures.bet,
        staked=figures.staked,
        net=figures.net,
        return_percent=None if percent is None else float(percent),
    )


class ReportEndpoint(OperatorEndpoint):
    scope = "reports:read"

    @with_query(ReportQuery)
    @described("get_report", Report)
    def get(self, request: Request) -> Response:
        """Settled play by day, game, table or player. Days are in the site's time zone."""
        asked = query(request, ReportQuery)
        period, last_shown = _period(asked), place_in(request, asked.cursor)
        with one_snapshot():
            lines = list(islice(_lines(period, asked.by, last_shown), PAGE + 1))
            total = totals.total(period)
        keys = [dict(zip(_KEYS[asked.by], key, strict=True)) for key, _ in lines[:PAGE]]
        more = msgspec.json.encode(keys[-1]).decode() if len(lines) > PAGE else None
        return Response(
            {
                "first": period.first,
                "last": period.last,
                "total": _figures(total),
                "results": [
                    key | _figures(line[1]) for key, line in zip(keys, lines, strict=False)
                ],
                "next": next_link(request, more),
            }
        )


class StatementEndpoint(OperatorEndpoint):
    scope = "reports:read"

    @with_query(PeriodQuery)
    @described("get_period_statement", PeriodStatement)
    def get(self, request: Request) -> Response:
        """The chips owed to all players at a period's start and end, and what moved them."""
        period = _period(query(request, PeriodQuery))
        with one_snapshot():
            found = statement_for(period)
        return Response(
            PeriodStatement(
                first=period.first,
                last=period.last,
                opening=found.opening.total,
                cashier=found.cashier,
                transfers=found.transfers,
                adjustments=found.adjustments,
                revenue=found.play.revenue,
                expected=found.expected,
                closing=found.closing.total,
                difference=found.difference,
                unreadable=found.unreadable,
            )
        )
