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

GameVersion: TypeAlias = tuple[str, int]  # A game's name, and the version of its rules.

# The columns of `Total` that make a `Tally`, in the order of its fields.
_TABLE_COLUMNS = ("dealt", "bet", "net", "spot_squares", "table_bet_squares", "table_net_squares")
_PLAYER_COLUMNS = ("rounds", "bet", "net", "spot_squares", "bet_squares", "net_squares")


def rules_by_version() -> dict[GameVersion, Rules]:
    names = [game_stream(name) for name in models.Game.objects.values_list("name", flat=True)]
    events = Event.objects.filter(stream__in=names).values_list(
        "stream", "version", "type", "payload"
    )
    return {
        (stream.removeprefix("game:"), version): GameStream.codec.decode(kind, payload).rules
        for stream, version, kind, payload in events
    }


def odds_by_version() -> dict[GameVersion, Odds]:
    versions = rules_by_version()
    kept = kept_odds(versions.values())
    return {version: kept[rules] for version, rules in versions.items() if rules in kept}


def _tallies(
    totals: QuerySet[models.Total], columns: tuple[str, ...], *keys: str
) -> Iterator[tuple[tuple[Any, ...], Tally]]:
    # The sums of squares can outgrow 64 bits. They are not money, so floats are safe for them.
    sums = {
        f"sum_{name}": Sum(Cast(name, FloatField()) if name.endswith("squares") else name)
        for name in columns
    }
    for row in totals.values(*keys).annotate(**sums).order_by(*keys).values_list(*keys, *sums):
        yield row[: len(keys)], Tally(*map(int, row[len(keys) :]))


def by_game(
    totals: QuerySet[models.Total] | None = None,
) -> dict[GameVersion, list[tuple[int, Assessment]]]:
    """For each version, a running assessment after each UTC day, paired with the day's start.

    The last of each list is the current one. A filter on `totals` must keep a table's players
    together, because a round's squares are stored only in the row of its first player.
    """
    totals = models.Total.objects.all() if totals is None else totals
    daily = totals.annotate(day=F("quarter") / clock.DAY)
    odds, so_far = odds_by_version(), defaultdict[GameVersion, Tally](Tally)
    series = defaultdict[GameVersion, list[tuple[int, Assessment]]](list)
    for (game, number, day), tally in _tallies(
        daily, _TABLE_COLUMNS, "game", "game_version", "day"
    ):
        so_far[game, number] += tally
        known = odds.get((game, number))
        if known and (assessment := assess([(so_far[game, number], known)])):
            series[game, number].append((day * clock.DAY, assessment))
    return dict(series)


def suspect_players() -> list[tuple[int, Assessment]]:
    """The ids of players who did better than chance allows, the least probable first."""
    odds, parts = odds_by_version(), defaultdict[int, list[tuple[Tally, Odds]]](list)
    keys = ("player_id", "game", "game_version")
    for (player, game, number), tally in _tallies(
        models.Total.objects.all(), _PLAYER_COLUMNS, *keys
    ):
        if (game, number) in odds:
            parts[player].append((tally, odds[game, number]))
    return improbable_players(parts, len(parts))
