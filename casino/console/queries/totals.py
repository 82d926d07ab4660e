"""Settled play, summed by day, game, table or player. A round counts on the day it settles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import groupby
from typing import Any, Literal

from django.db.models import Max, Q

from ledger import clock
from tables.models import Total
from tables.reading.rollups import BY_GAME, BY_PLAYER, Rollup
from tables.reading.sums import Sums
from tables.streams.game import same_rules_as
from tables.streams.table import QUARTER_HOUR

Grouping = Literal["day", "game", "table", "player"]
Crowd = Literal["all", "people", "bots"]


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
    def is_bot(self) -> bool | None:
        """None if the period counts both people and bots."""
        return None if self.crowd == "all" else self.crowd == "bots"

    @property
    def players(self) -> Q:
        return Q() if self.is_bot is None else Q(player__is_bot=self.is_bot)

    def sums(self, rollup: Rollup, keys: Sequence[str], amounts: Sequence[str]) -> Sums:
        only = {} if self.is_bot is None else {"is_bot": [self.is_bot]}
        return Sums(rollup, keys, amounts, self.start, self.end, only)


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
        """All that was paid back to players, stakes included."""
        return self.staked + self.net

    @property
    def revenue(self) -> int:
        return -self.net

    @property
    def return_percent(self) -> Decimal | None:
        """The return as a share of first bets, which is how a house edge is stated."""
        return round(100 + Decimal(100 * self.net) / self.bet, 2) if self.bet else None


ReportLine = tuple[tuple[Any, ...], Figures]


_EACH_ROUND = ("dealt", "bet", "staked", "net")
_EACH_PLAYER = ("rounds", "bet", "staked", "net")  # A shared round counts for each of its players.
_READ_AT_ONCE = 64 * clock.DAY
_ORDERS = {
    "game": "{sums} ORDER BY game, game_version",
    "table": '{sums} ORDER BY staked DESC, "table"',
    "player": (
        "SELECT username, sums.* FROM ({sums}) sums JOIN ledger_player ON id = player_id"
        " ORDER BY staked DESC, username, player_id"
    ),
}


def total(period: Period) -> Figures:
    [sums] = period.sums(BY_GAME, (), _EACH_ROUND).read()
    return Figures(*sums)


def lifetime(player: int) -> Figures:
    [sums] = Sums(BY_PLAYER, (), _EACH_PLAYER, only={"player_id": [player]}).read()
    return Figures(*sums)


def lines(period: Period, grouping: Grouping) -> Iterator[ReportLine]:
    """Days come newest first, games by name and version, and the rest by what was staked."""
    if grouping == "day":
        return _into_days(_quarters(period))
    found = lines_of(sums_by(period, grouping), _ORDERS[grouping])
    return _into_rule_sets(found, same_rules_as()) if grouping == "game" else found


def sums_by(period: Period, grouping: Grouping) -> Sums:
    """The sums by game, table or player, in no order."""
    if grouping == "game":
        return period.sums(BY_GAME, ("game", "game_version"), _EACH_ROUND)
    if grouping == "table":
        return period.sums(BY_PLAYER, ("table",), _EACH_ROUND)
    return period.sums(BY_PLAYER, ("player_id",), _EACH_PLAYER)


def lines_of(sums: Sums, around: str) -> Iterator[ReportLine]:
    """Reads the sums through `around`, a query that must keep the figures as its last columns."""
    return map(_line, sums._replace(around=around).read())


def _line(row: tuple[Any, ...]) -> ReportLine:
    return row[: -len(_EACH_ROUND)], Figures(*row[-len(_EACH_ROUND) :])


def _quarters(period: Period) -> Iterator[ReportLine]:
    """Sums each quarter-hour, newest first.

    It reads some days at a time, so that a page reads little more than it shows.
    """
    sums = period.sums(BY_GAME, ("start",), _EACH_ROUND)
    sums = sums._replace(step=QUARTER_HOUR, around="{sums} ORDER BY start DESC")
    until = period.end
    while True:
        played = Total.objects.filter(quarter__gte=period.start, quarter__lt=until)
        if (latest := played.aggregate(latest=Max("quarter"))["latest"]) is None:
            return
        since = max(latest - _READ_AT_ONCE, period.start)
        yield from map(_line, sums._replace(since=since, until=until).read())
        until = since


def _into_days(quarters: Iterator[ReportLine]) -> Iterator[ReportLine]:
    for day, within in groupby(quarters, lambda line: clock.local_day(line[0][0])):
        yield (date.fromisoformat(day),), sum([figures for _, figures in within], Figures())


def _into_rule_sets(
    versions: Iterator[ReportLine], earlier: dict[tuple[str, int], int]
) -> Iterator[ReportLine]:
    for key, within in groupby(
        versions, lambda line: (line[0][0], earlier.get(line[0], line[0][1]))
    ):
        yield key, sum([figures for _, figures in within], Figures())


def every_day(period: Period) -> dict[date, Figures]:
    """Each day's figures, oldest first, including the days on which nobody played."""
    played = {key[0]: figures for key, figures in lines(period, "day")}
    days = [period.first + timedelta(n) for n in range((period.last - period.first).days + 1)]
    return {day: played.get(day, Figures()) for day in days}
