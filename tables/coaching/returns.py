"""Actual against theoretical return, for each version of a game and for each player."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TypeAlias

from django.db.models import F, FloatField, QuerySet, Sum
from django.db.models.functions import Cast

from ledger import clock
from ledger.models import Event
from tables import models
from tables.blackjack.odds.alarm import Assessment, assess, improbable_players
from tables.blackjack.odds.edge import Odds
from tables.blackjack.odds.tally import Tally
from tables.blackjack.rules import Rules
from tables.coaching.stored_odds import kept_odds
from tables.streams.game import GameStream, game_stream

Version: TypeAlias = tuple[str, int]  # A game's name, and the version of its rules.

_OF_TABLES = ("dealt", "bet", "net", "spot_squares", "table_bet_squares", "table_net_squares")
_OF_PLAYERS = ("rounds", "bet", "net", "spot_squares", "bet_squares", "net_squares")
_DAY = 24 * clock.HOUR


def rules_by_version() -> dict[Version, Rules]:
    names = [game_stream(name) for name in models.Game.objects.values_list("name", flat=True)]
    events = Event.objects.filter(stream__in=names).values_list(
        "stream", "version", "type", "payload"
    )
    return {
        (stream.removeprefix("game:"), version): GameStream.codec.decode(kind, payload).rules
        for stream, version, kind, payload in events
    }


def odds_by_version() -> dict[Version, Odds]:
    versions = rules_by_version()
    kept = kept_odds(versions.values())
    return {version: kept[rules] for version, rules in versions.items() if rules in kept}


def _tallies(
    totals: QuerySet[models.Total], columns: tuple[str, ...], *keys: str
) -> Iterator[tuple[tuple[Any, ...], Tally]]:
    # Squares are statistics, not money, and their sums can outgrow 64 bits.
    sums = {
        f"sum_{name}": Sum(Cast(name, FloatField()) if name.endswith("squares") else name)
        for name in columns
    }
    for row in totals.values(*keys).annotate(**sums).order_by(*keys).values_list(*keys, *sums):
        yield row[: len(keys)], Tally(*map(int, row[len(keys) :]))


def by_game(
    totals: QuerySet[models.Total] | None = None,
) -> dict[Version, list[tuple[int, Assessment]]]:
    """For each version, its whole life so far as of each UTC day (given as the day's start).

    The last of each list is the present verdict. Filter `totals` only in ways that keep a table's
    players together, since a round's squares are on its first player's row.
    """
    totals = models.Total.objects.all() if totals is None else totals
    daily = totals.annotate(day=F("quarter") / _DAY)
    odds, so_far = odds_by_version(), defaultdict[Version, Tally](Tally)
    series = defaultdict[Version, list[tuple[int, Assessment]]](list)
    for (game, number, day), tally in _tallies(daily, _OF_TABLES, "game", "game_version", "day"):
        so_far[game, number] += tally
        known = odds.get((game, number))
        if known and (verdict := assess([(so_far[game, number], known)])):
            series[game, number].append((day * _DAY, verdict))
    return dict(series)


def improbable() -> list[tuple[int, Assessment]]:
    """The ids of players who did better than chance allows, the least probable first."""
    odds, parts = odds_by_version(), defaultdict[int, list[tuple[Tally, Odds]]](list)
    keys = ("player_id", "game", "game_version")
    for (player, game, number), tally in _tallies(models.Total.objects.all(), _OF_PLAYERS, *keys):
        if (game, number) in odds:
            parts[player].append((tally, odds[game, number]))
    return improbable_players(parts, len(parts))
