"""Sums up how well a player has played their latest rounds."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from tables import models
from tables.blackjack.odds.coach import Grade, Square
from tables.blackjack.odds.edge import Odds
from tables.blackjack.odds.strategy import Strategy
from tables.coaching import reviews
from tables.coaching.returns import GameVersion

MISTAKES_SHOWN = 5
MOST_RUNS = 10
SHORTEST_RUN = 10


class Score(NamedTuple):
    right: int = 0
    decisions: int = 0

    def plus(self, other: "Score") -> "Score":
        return Score(self.right + other.right, self.decisions + other.decisions)

    @property
    def wrong(self) -> int:
        return self.decisions - self.right

    @property
    def percent(self) -> int:
        """Rounded down, so that 100 means no mistake at all."""
        return 100 * self.right // self.decisions


class Run(NamedTuple):
    """Decisions that follow one another, and when the first and the last one's rounds ended."""

    score: Score
    first_at: int
    last_at: int


class PlayedChart(NamedTuple):
    game: str
    strategy: Strategy
    squares: dict[Square, Score]  # Only those that the player has met.


class Report(NamedTuple):
    """Amounts are in cents, and net = luck - house_edge - mistakes_cost."""

    rounds: int
    score: Score
    runs: list[Run]  # Oldest first.
    charts: list[PlayedChart]  # One for each game, the one played last coming first.
    net: int
    house_edge: int
    mistakes_cost: int
    luck: int
    costliest: list[tuple[str, Grade]]  # The worst mistakes, each with its round's id.


_Made = list[tuple[models.Round, Grade]]


def report(player: int) -> Report | None:
    """Returns None until the player has a settled round."""
    if not (recent := reviews.recent_rounds(player)):
        return None
    ended = [each for each, _ in recent]
    odds, choices = reviews.odds_of(ended), reviews.choices_made(ended, player)
    counting = reviews.counts_cards(player)
    made = [
        (each, grade)
        for each in ended
        for grade in reviews.graded(
            odds[each.game, each.game_version], choices[each.id], counting=counting
        )
        if len(grade.choice.legal) > 1  # A forced move says nothing about the player.
    ]
    bets = Counter[GameVersion]()
    for each, seat in recent:
        bets[each.game, each.game_version] += seat.bet
    # The edge on one small bet is under a cent, so each game's bets are summed before rounding.
    edge = sum(round(bet * odds[version].house_edge_percent / 100) for version, bet in bets.items())
    mistakes = [(each.id, grade) for each, grade in reversed(made) if grade.mistake]
    net, cost = sum(seat.net for _, seat in recent), sum(grade.cost for _, grade in mistakes)
    return Report(
        rounds=len(ended),
        score=_score(made),
        runs=_runs(made),
        charts=_charts(made, odds),
        net=net,
        house_edge=edge,
        mistakes_cost=cost,
        luck=net + edge + cost,
        costliest=sorted(mistakes, key=lambda each: -each[1].cost)[:MISTAKES_SHOWN],
    )


def _score(made: _Made) -> Score:
    return Score(sum(not grade.mistake for _, grade in made), len(made))


def _runs(made: _Made) -> list[Run]:
    """Splits the decisions into equal runs, since a day with two decisions could score 0%."""
    if not (count := min(MOST_RUNS, len(made) // SHORTEST_RUN)):
        return []
    edges = [len(made) * number // count for number in range(count + 1)]
    runs = [made[start:end] for start, end in pairwise(edges)]
    return [Run(_score(run), run[0][0].ended_at, run[-1][0].ended_at) for run in runs]


def _charts(made: _Made, odds: dict[GameVersion, Odds]) -> list[PlayedChart]:
    charts: dict[str, PlayedChart] = {}
    for ended, grade in reversed(made):
        strategy = odds[ended.game, ended.game_version].strategy
        squares = charts.setdefault(ended.game, PlayedChart(ended.game, strategy, {})).squares
        square = grade.advice.square
        squares[square] = squares.get(square, Score()).plus(_score([(ended, grade)]))
    return list(charts.values())
