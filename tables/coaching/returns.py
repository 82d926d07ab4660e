"""Actual against theoretical return, for each version of a game and for each player."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any, TypeAlias, cast

from django.db.models import Max

from ledger import clock, store
from ledger.chain import Entry
from tables import models
from tables.blackjack.odds.alarm import Assessment, Tally, assess, improbable_players
from tables.blackjack.odds.edge import Odds
from tables.blackjack.rules import Rules
from tables.coaching.stored_odds import kept_odds
from tables.reading.rollups import BY_GAME, BY_PLAYER, DAY_SPANS
from tables.reading.sums import Sums
from tables.streams.game import GameStream, game_stream, same_rules_as

GameVersion: TypeAlias = tuple[str, int]  # A game's name, and the version of its rules.

# A version's history is summed in steps, which are made long enough to keep a chart to this many
# points.
MOST_STEPS = 192
# The columns that make a `Tally`, in the order of its fields.
_TABLE_COLUMNS = ("dealt", "bet", "net", "spot_squares", "table_bet_squares", "table_net_squares")
_PLAYER_COLUMNS = ("rounds", "bet", "net", "spot_squares", "bet_squares", "net_squares")


def rules_by_version() -> dict[GameVersion, Rules]:
    """The rules of every version that can be read."""
    return {version: rules for version, rules in _stored_rules().items() if rules}


def unreadable_versions() -> list[GameVersion]:
    return [version for version, rules in _stored_rules().items() if rules is None]


def _stored_rules() -> dict[GameVersion, Rules | None]:
    spans = [
        store.Span(game_stream(name), 1, version)
        for name, version in models.Game.objects.values_list("name", "version")
    ]
    return {
        (entry.stream.removeprefix("game:"), entry.version): _rules_in(entry)
        for entry in chain.from_iterable(store.read_spans(spans))
    }


def _rules_in(entry: Entry) -> Rules | None:
    try:
        return cast(Rules, GameStream.codec.decode(entry.type, entry.payload).rules)
    except (LookupError, ValueError):
        return None


def odds_by_version() -> dict[GameVersion, Odds]:
    versions = rules_by_version()
    kept = kept_odds(versions.values())
    return {version: kept[rules] for version, rules in versions.items() if rules in kept}


def _tallies(sums: Sums) -> Iterator[tuple[tuple[Any, ...], Tally]]:
    width = len(sums.keys)
    for row in sums._replace(around=f"{{sums}} ORDER BY {', '.join(sums.keys)}").read():
        yield row[:width], Tally(*map(int, row[width:]))


def by_game() -> dict[GameVersion, list[tuple[int, Assessment]]]:
    """Each version's running assessments, oldest first, each with the start of its last UTC day.

    The last assessment of each list is the current one. There is one for each day of play, unless
    the version is so old that a chart could not show them all. There is then one for every 8 or 64
    days.
    """
    odds, so_far = odds_by_version(), defaultdict[GameVersion, Tally](Tally)
    series, earlier = defaultdict[GameVersion, dict[int, Assessment]](dict), same_rules_as()
    latest = models.Total.objects.aggregate(at=Max("quarter", default=0))["at"]
    for sums, versions in _steps(earlier):
        for (game, number, start), tally in _tallies(sums):
            version = game, earlier.get((game, number), number)
            if (game, number) in versions and version in odds:
                so_far[version] += tally
                if assessment := assess([(so_far[version], odds[version])]):
                    last_day = min(start + sums.step - 1, max(latest, start)) // clock.DAY
                    series[version][last_day * clock.DAY] = assessment
    return {version: list(series[version].items()) for version in sorted(series)}


def _steps(earlier: dict[GameVersion, int]) -> Iterator[tuple[Sums, set[GameVersion]]]:
    """Groups the versions by the step that suits their age, with the sums to read for each."""
    keys, longest = ("game", "game_version", "start"), DAY_SPANS[-1]
    played = defaultdict[GameVersion, list[tuple[int, int]]](list)
    for game, number, start, _ in Sums(BY_GAME, keys, ("rounds",), step=longest).read():
        played[game, earlier.get((game, number), number)].append((number, start))
    grouped = defaultdict[int, list[tuple[str, int, int]]](list)
    for (game, _), spans in played.items():
        fitting = (step for step in DAY_SPANS if len(spans) * longest <= step * MOST_STEPS)
        grouped[next(fitting, longest)] += [(game, *span) for span in spans]
    for step, rows in grouped.items():
        games, numbers, starts = zip(*rows, strict=True)
        versions = {(game, number) for game, number, _ in rows}
        only = {"game": list(set(games)), "game_version": list(set(numbers))}
        since, until = min(starts), max(starts) + longest
        yield Sums(BY_GAME, keys, _TABLE_COLUMNS, since, until, only, step), versions


def suspect_players() -> list[tuple[int, Assessment]]:
    """The ids of players who did better than chance allows, the least probable first."""
    odds, parts = odds_by_version(), defaultdict[int, list[tuple[Tally, Odds]]](list)
    keys = ("player_id", "game", "game_version")
    for (player, game, number), tally in _tallies(Sums(BY_PLAYER, keys, _PLAYER_COLUMNS)):
        if (game, number) in odds:
            parts[player].append((tally, odds[game, number]))
    return improbable_players(parts, len(parts))
