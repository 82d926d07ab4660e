"""Sets actual return against theory, with a band that may be looked at as often as one likes.

For a round's net x and any rate r, exp(r x - r² x² / 6) is at most 1 + r x + r² x² / 3, whatever
the distribution of x. So with `excess` the net beyond expectation, and `scatter` the sum of a third
of each squared net and two thirds of its expectation, exp(r excess - r² scatter / 2) cannot grow
on average, and Ville's inequality bounds the chance that it *ever* gets large. Nothing here needs
many rounds, equal stakes or a bell curve.
"""

from collections.abc import Iterable, Mapping
from math import log, sqrt
from typing import TypeVar

from msgspec import Struct

from tables.blackjack.odds.edge import Odds
from tables.blackjack.odds.tally import Tally
from tables.blackjack.rules import CHIP

# The chance that honest play ever alarms: in the whole life of one version of a game, and for any
# player at all in the whole life of a site.
GAME_FALSE_ALARM_RATE = 0.001
PLAYER_FALSE_ALARM_RATE = 0.01

# The best r depends on the scatter, which is not known beforehand. So the false-alarm rate is
# shared among a ladder of them, long enough for one chip and for 10¹¹; a rung is always near.
_RUNGS = 64
_RUNG_RATIO = 1.5
_BETWEEN_RUNGS = (sqrt(_RUNG_RATIO) + 1 / sqrt(_RUNG_RATIO)) / 2

_Player = TypeVar("_Player")


class Assessment(Struct, frozen=True):
    """Returns are in percent of the initial bets: 100 is breaking even."""

    rounds: int
    bet: int
    net: int
    actual_percent: float
    theoretical_percent: float
    deviation_percent: float  # One standard deviation of the actual return.
    margin_percent: float

    @property
    def low_percent(self) -> float:
        return self.theoretical_percent - self.margin_percent

    @property
    def high_percent(self) -> float:
        return self.theoretical_percent + self.margin_percent

    @property
    def deviations(self) -> float:
        """How far the players are ahead of theory."""
        return (self.actual_percent - self.theoretical_percent) / self.deviation_percent

    @property
    def alarm(self) -> bool:
        """Whether the house did worse than chance allows. Poor play explains the other side."""
        return self.actual_percent > self.high_percent


def assess(
    parts: Iterable[tuple[Tally, Odds]], false_alarm_rate: float = GAME_FALSE_ALARM_RATE
) -> Assessment | None:
    """Of rounds tallied apart for each rule set. None if there are none."""
    total, expected, expected_squares = Tally(), 0.0, 0.0
    for tally, odds in parts:
        total += tally
        edge = odds.house_edge_percent / 100
        expected -= edge * tally.bet
        expected_squares += (odds.variance - odds.covariance) * tally.spot_squares
        expected_squares += (odds.covariance + edge**2) * tally.round_squares
    if not total.bet:
        return None
    deviation_percent = (
        100 * CHIP * sqrt((total.net_squares + 2 * expected_squares) / 3) / total.bet
    )
    return Assessment(
        rounds=total.rounds,
        bet=total.bet,
        net=total.net,
        actual_percent=100 + 100 * total.net / total.bet,
        theoretical_percent=100 + 100 * expected / total.bet,
        deviation_percent=deviation_percent,
        margin_percent=deviations_allowed(false_alarm_rate) * deviation_percent,
    )


def deviations_allowed(false_alarm_rate: float) -> float:
    return _BETWEEN_RUNGS * sqrt(2 * log(_RUNGS / false_alarm_rate))


def improbable_players(
    parts: Mapping[_Player, Iterable[tuple[Tally, Odds]]],
    players: int,
    false_alarm_rate: float = PLAYER_FALSE_ALARM_RATE,
) -> list[tuple[_Player, Assessment]]:
    """Those who did better than chance allows, the least probable first.

    `players` counts all who ever played, so `parts` need hold only those who are ahead.
    """
    players = max(players, len(parts), 1)
    # Dividing by `players` alone would fall short as newcomers arrive, since the first players were
    # judged when there were fewer. These shares add up to less than 1 however many come.
    share = false_alarm_rate / (2 * players * (1 + log(players)) ** 2)
    assessed = ((player, assess(theirs, share)) for player, theirs in parts.items())
    found = [(player, result) for player, result in assessed if result and result.alarm]
    return sorted(found, key=lambda each: each[1].deviations, reverse=True)
