"""Settled play, summed by day, game, table or player. A round counts on the day it settles."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import groupby
from typing import Any, Literal

from django.db.models import Q, QuerySet, Sum

from ledger import clock
from tables.models import Total

Grouping = Literal["day", "game", "table", "player"]
Crowd = Literal["all", "people", "bots"]

COLUMNS: dict[Grouping, tuple[str, ...]] = {
    "day": ("quarter",),
    "game": ("game", "game_version"),
    "table": ("table",),
    "player": ("player__username", "player_id"),
}


@dataclass(frozen=True)
class Period:
    """Whole days in the site's time zone, both ends included, and whose play to count."""

    first: date
    last: date
    crowd: Crowd = "all"

    @property
    def start(self) -> int:
        return clock.midnight(self.first)

    @property
    def end(self) -> int:
        """The first moment after the period."""
        return clock.midnight(self.last + timedelta(days=1))

    @property
    def players(self) -> Q:
        return Q() if self.crowd == "all" else Q(player__is_bot=self.crowd == "bots")


def today() -> date:
    return date.fromisoformat(clock.local_day(clock.now()))


@dataclass(frozen=True)
class Figures:
    rounds: int = 0
    bet: int = 0
    staked: int = 0
    net: int = 0  # What players won, less what they lost.

    def __add__(self, other: "Figures") -> "Figures":
        return Figures(
            self.rounds + other.rounds,
            self.bet + other.bet,
            self.staked + other.staked,
            self.net + other.net,
        )

    @property
    def wins(self) -> int:
        """All that was paid back, stakes included."""
        return self.staked + self.net

    @property
    def revenue(self) -> int:
        return -self.net

    @property
    def return_percent(self) -> Decimal | None:
        """The return as a share of first bets, which is how a house edge is stated."""
        return round(100 + Decimal(100 * self.net) / self.bet, 2) if self.bet else None


ReportLine = tuple[tuple[Any, ...], Figures]


def _sums(*, each_player: bool = False) -> dict[str, Sum]:
    """A shared round counts once, or once for each of its players with `each_player`."""
    columns = ("rounds" if each_player else "dealt", "bet", "staked", "net")
    return {f"sum_{column}": Sum(column, default=0) for column in columns}


def _within(period: Period) -> QuerySet[Total]:
    return Total.objects.filter(period.players, quarter__gte=period.start, quarter__lt=period.end)


def total(period: Period) -> Figures:
    return Figures(*_within(period).aggregate(**_sums()).values())


def lifetime(player: int) -> Figures:
    sums = Total.objects.filter(player_id=player).aggregate(**_sums(each_player=True))
    return Figures(*sums.values())


def lines(period: Period, grouping: Grouping) -> Iterator[ReportLine]:
    """Days come newest first, games by name and version, and the rest by what was staked."""
    columns = COLUMNS[grouping]
    order = {"day": ("-quarter",), "game": columns}.get(grouping, ("-sum_staked", *columns))
    sums = _sums(each_player=grouping == "player")
    rows = _within(period).values_list(*columns).annotate(**sums).order_by(*order).iterator()
    summed = ((row[: len(columns)], Figures(*row[len(columns) :])) for row in rows)
    return _into_days(summed) if grouping == "day" else summed


def _into_days(quarters: Iterator[ReportLine]) -> Iterator[ReportLine]:
    for day, within in groupby(quarters, lambda line: clock.local_day(line[0][0])):
        yield (date.fromisoformat(day),), sum([figures for _, figures in within], Figures())


def every_day(period: Period) -> dict[date, Figures]:
    """Oldest first, with the days on which nobody played."""
    played = {key[0]: figures for key, figures in lines(period, "day")}
    days = [period.first + timedelta(n) for n in range((period.last - period.first).days + 1)]
    return {day: played.get(day, Figures()) for day in days}
