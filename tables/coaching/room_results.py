"""How each member fared in a room that has ended: their chips by round, best round and accuracy."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from django.core.cache import cache
from django.db.models import Window
from django.db.models.functions import RowNumber

from tables import models
from tables.blackjack.legality import Funds
from tables.blackjack.odds.choices import choices_in
from tables.blackjack.odds.edge import Odds
from tables.blackjack.record import Step
from tables.blackjack.seating import Seating
from tables.coaching import reviews, stored_odds
from tables.coaching.report import Score
from tables.reading import stored_rounds

# Chips and accuracy cover this many rounds at each table, so that a room without an end costs no
# more than a tournament.
RECENT_ROUNDS = 100
_KEPT_SECONDS = 3600
_KEPT_WITHOUT_ODDS_SECONDS = 5
# Every member asks as the room ends, so this lock lets one work the results out while the others
# wait for the cache.
_working = threading.Lock()


class Win(NamedTuple):
    net: int
    round: str


class Results(NamedTuple):
    """Each dictionary is keyed by player, and leaves out a player who has no such result."""

    # A player's chips after each round, by how many rounds their table had settled by then.
    chips: dict[int, dict[int, int]]
    biggest_wins: dict[int, Win]
    scores: dict[int, Score]
    is_partial: bool  # Whether any table played more than RECENT_ROUNDS.


def results_of(room: str, tables: Sequence[str]) -> Results:
    heads = models.Table.objects.filter(id__in=tables).order_by("id").values_list("hash", flat=True)
    key = f"results:{room}:{hashlib.sha256(b''.join(heads)).hexdigest()}"
    if (kept := cache.get(key)) is None:
        with _working:
            if (kept := cache.get(key)) is None:
                kept, has_all_odds = _work_out(tables)
                cache.set(key, kept, _KEPT_SECONDS if has_all_odds else _KEPT_WITHOUT_ODDS_SECONDS)
    return cast(Results, kept)


def _work_out(tables: Sequence[str]) -> tuple[Results, bool]:
    """Returns the results, and whether all the odds that accuracy needs were stored yet."""
    rounds = [each for table in tables for each in _recent_rounds(table)]
    rule_sets = {steps[-1].table.game.rules for _, steps in rounds}
    odds = stored_odds.kept_odds(rule_sets)
    has_all_odds = len(odds) == len(rule_sets)
    chips, scores = defaultdict[int, dict[int, int]](dict), dict[int, Score]()
    for count, steps in rounds:
        ended = steps[-1].table
        nets = {spot.player: spot.net for spot in ended.spots}
        for member in cast(Seating, ended.seating).members:
            chips[member.player].setdefault(count - 1, member.stack - nets.get(member.player, 0))
            chips[member.player][count] = member.stack
        for player in nets if has_all_odds else ():
            if (score := _score(steps, player, odds[ended.game.rules])).decisions:
                scores[player] = score.plus(scores.get(player, Score()))
    is_partial = any(count > RECENT_ROUNDS for count, _ in rounds)
    return Results(dict(chips), _biggest_wins(tables), scores, is_partial), has_all_odds


def _recent_rounds(table: str) -> Iterator[tuple[int, list[Step]]]:
    """A table's recent settled rounds, oldest first, each with its position among all, from 1."""
    settled = models.Round.objects.filter(table=table, voided=False)
    recent = list(settled.order_by("-number")[:RECENT_ROUNDS])[::-1]
    first = settled.count() - len(recent) + 1
    return enumerate(stored_rounds.steps_of_each(recent).values(), first)


def _score(steps: Sequence[Step], player: int, odds: Odds) -> Score:
    def funds_before(move: Step) -> Funds:
        before = steps[move.table.version - steps[0].table.version - 1].table
        return Funds(before.free_chips(player))

    # A forced move says nothing about the player.
    choices = [each for each in choices_in(steps, player, funds_before) if len(each.legal) > 1]
    return Score(sum(not grade.mistake for grade in reviews.graded(odds, choices)), len(choices))


def _biggest_wins(tables: Sequence[str]) -> dict[int, Win]:
    """Each player's biggest win. Of two equal wins, the earlier counts."""
    rank = Window(RowNumber(), partition_by="player", order_by=["-net", "ended_at"])
    wins = models.Seat.objects.filter(table__in=tables, net__gt=0)
    best = wins.annotate(rank=rank).filter(rank=1)
    return {seat.player_id: Win(seat.net, seat.round_id) for seat in best}
