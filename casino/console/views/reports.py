"""Reports of settled play, the period statement, and returns against theory."""

from collections.abc import Iterator
from itertools import islice

from django.http import HttpResponse, HttpResponseBase

from casino.console import charts
from casino.console.forms.filters import PeriodFilter
from casino.console.queries import totals
from casino.console.queries.search import names_of
from casino.console.queries.statement import statement_for
from casino.console.queries.totals import Grouping, Period
from casino.console.site import ConsoleRequest, show
from casino.proof.database.snapshot import one_snapshot
from casino.serving.downloads import csv_response, in_chips
from tables.coaching import returns

LINES_SHOWN = 50
_HEADINGS: dict[Grouping, tuple[str, ...]] = {
    "day": ("Day",),
    "game": ("Game", "Rules version"),
    "table": ("Table",),
    "player": ("Player", "Player id"),
}
_FIGURES = ("Rounds", "First bets", "Stakes", "Wins", "Gaming revenue", "Return to player %")


def _filename(name: str, period: Period) -> str:
    return f"{name}-{period.first}-to-{period.last}-{period.crowd}.csv"


def report(request: ConsoleRequest, by: Grouping = "day", csv: bool = False) -> HttpResponseBase:
    form, title = PeriodFilter(request.GET), "Reports"
    if not form.is_valid():
        return show(request, "report", title, form=form, by=by, groupings=_HEADINGS)
    period = form.period()
    if csv:
        header = _HEADINGS[by] + _FIGURES
        return csv_response(_filename(by, period), header, _rows(period, by), from_cursor=True)
    with one_snapshot():
        lines, total = list(islice(totals.lines(period, by), LINES_SHOWN + 1)), totals.total(period)
    return show(
        request,
        "report",
        title,
        form=form,
        by=by,
        groupings=_HEADINGS,
        lines=lines[:LINES_SHOWN],
        more=len(lines) > LINES_SHOWN,
        total=total,
    )


def _rows(period: Period, by: Grouping) -> Iterator[tuple[object, ...]]:
    for key, figures in totals.lines(period, by):
        money = map(in_chips, (figures.bet, figures.staked, figures.wins, figures.revenue))
        yield *key, figures.rounds, *money, figures.return_percent


def statement(request: ConsoleRequest, csv: bool = False) -> HttpResponseBase:
    form, title = PeriodFilter(request.GET), "Period statement"
    if not form.is_valid():
        return show(request, "statement", title, form=form)
    with one_snapshot():
        found = statement_for(form.period())
    if not csv:
        return show(request, "statement", title, form=form, statement=found, period=form.period())
    lines = {
        "Opening chips owed": found.opening.total,
        "Cashier": found.cashier,
        "Adjustments": found.adjustments,
        "Gaming revenue": found.play.revenue,
        "Closing chips owed, as worked out": found.expected,
        "Closing chips owed, as the wallets state": found.closing.total,
        "Difference": found.difference,
        # This line is last, so that spreadsheets made for release 0.1.0 find the others in the same
        # cells.
        "Transfers": found.transfers,
    }
    rows = [(label, in_chips(cents)) for label, cents in lines.items()]
    damaged = [(f"{event} cannot be read, and is left out", "") for event in found.unreadable]
    return csv_response(_filename("statement", form.period()), ("Line", "Chips"), [*rows, *damaged])


PLAYERS_SHOWN = 50


def against_theory(request: ConsoleRequest) -> HttpResponse:
    lives = {f"{game}, v{version}": days for (game, version), days in returns.by_game().items()}
    verdicts = {name: days[-1][1] for name, days in lives.items()}
    suspects = returns.suspect_players()[:PLAYERS_SHOWN]
    return show(
        request,
        "returns",
        "Return to player",
        verdicts=verdicts,
        chart=charts.returns_side_by_side(verdicts),
        histories={name: charts.return_by_day(d) for name, d in lives.items() if len(d) > 1},
        suspects=suspects,
        problems=[
            f"Version {version} of {game} cannot be read, so its play is left out."
            for game, version in returns.unreadable_versions()
        ],
        names=names_of([player for player, _ in suspects]),
    )
