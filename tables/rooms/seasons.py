"""A season's table, which is added up from the results of its ended tournaments."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection
from hashlib import sha256
from typing import NamedTuple, TypeAlias, TypedDict, cast

from django.core.cache import cache
from django.db.models import QuerySet

from ledger import sql
from tables import models
from tables.models import Season

# Cached sums expire, because a rebuild can repair a result without changing its room's hash.
_KEPT_SECONDS = 5 * 60
# Each player with their points and the number of tournaments in which they scored, the best first.
_Scores: TypeAlias = list[tuple[int, int, int]]


class Result(NamedTuple):
    room: str
    player: int
    place: int
    points: int


class SeasonStanding(TypedDict):
    """`tournaments` is the number in which the player scored."""

    player: int
    name: str
    points: int
    place: int
    tournaments: int


class SeasonTable(NamedTuple):
    season: Season
    rooms: list[str]  # The tournaments that it adds up, latest first.
    standings: list[SeasonStanding]

    @property
    def leaders(self) -> list[SeasonStanding]:
        return [line for line in self.standings if line["place"] == 1]


def includes(book: str) -> bool:
    """Whether a table with this book is played for a season's points."""
    return bool(book) and models.Room.objects.filter(id=book, season__isnull=False).exists()


def find(typed: str) -> Season | None:
    return None if "\0" in typed else Season.objects.filter(key=Season.key_of(typed)).first()


def counted(season: Season) -> QuerySet[models.Room]:
    """The tournaments that the table adds up, latest first."""
    rooms = season.rooms.exclude(ended_at=None).defer("state").order_by("-ended_at", "id")
    return rooms if season.final_rooms is None else rooms.filter(id__in=season.final_rooms)


def played() -> QuerySet[models.Member]:
    """The members who placed a bet and stayed to the end. Only they score."""
    return models.Member.objects.filter(presence="present", rounds_played__gt=0)


def results(rooms: Collection[str]) -> list[Result]:
    """Each player's points in each room: one, plus one for each player who finished below them."""
    rows = played().filter(room__in=rooms).order_by("place").values_list("room", "player", "place")
    places = defaultdict(list)
    for room, _, place in rows:
        places[room].append(place or 0)
    return [
        Result(room, player, place, 1 + len(places[room]) - bisect_right(places[room], place))
        for room, player, place in rows
        if place
    ]


def table_of(season: Season) -> SeasonTable:
    """The season's table, under today's names. Most points come first, and equals share a place."""
    heads = dict(counted(season).values_list("id", "hash"))
    # The key holds the rooms' hashes, so any new event in a room gives a new key.
    key = f"season:{sha256(b''.join(heads.values())).hexdigest()}"
    scores = cast(_Scores, cache.get_or_set(key, lambda: _add_up(list(heads)), _KEPT_SECONDS))
    players = [player for player, _, _ in scores]
    names = dict(sql.look_up("id, username", "ledger_player WHERE id {keys}", players))
    lines: list[SeasonStanding] = []
    for player, points, tournaments in scores:
        is_tied = lines and lines[-1]["points"] == points
        lines.append(
            SeasonStanding(
                player=player,
                name=names[player],
                points=points,
                place=lines[-1]["place"] if is_tied else len(lines) + 1,
                tournaments=tournaments,
            )
        )
    return SeasonTable(season, list(heads), lines)


def _add_up(rooms: list[str]) -> _Scores:
    points: Counter[int] = Counter()
    tournaments: Counter[int] = Counter()
    for result in results(rooms):
        points[result.player] += result.points
        tournaments[result.player] += 1
    ranked = sorted(points, key=lambda player: (-points[player], player))
    return [(player, points[player], tournaments[player]) for player in ranked]
