"""Compares the actual return with theory, by a test that stays valid however often it is run.

The proof has three steps. It needs neither many rounds, nor equal stakes, nor a bell curve.

1. For any net x and any rate r, exp(r x - r² x² / 6) is at most 1 + r x + r² x² / 3.
2. Let `excess` be the total net beyond its expectation. Let `scatter` be the sum, over the rounds,
   of a third of the squared net plus two thirds of the expected squared net. By step 1,
   exp(r excess - r² scatter / 2) does not grow on average from one round to the next.
3. By Ville's inequality, the chance that such a quantity ever reaches 1 / p is at most p.
"""

from collections.abc import Iterable, Mapping, Sequence
from math import log, sqrt
from operator import add
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import astuple

from tables.blackjack.odds.edge import Odds
from tables.blackjack.rules import CHIP

# The chance that honest play ever raises an alarm. The first covers the whole life of one version
# of a game. The second covers all players together, over the whole life of a site.
GAME_FALSE_ALARM_RATE = 0.001
PLAYER_FALSE_ALARM_RATE = 0.01

# The best rate r depends on the scatter, which is not known in advance. So the false-alarm rate is
# shared among a geometric series of rates, long enough for scatters from one chip to 10¹¹ chips.
_RATES = 64
_RATE_RATIO = 1.5
# The band is widened by this factor, because the best rate may fall between two of the series.
_BETWEEN_RATES = (sqrt(_RATE_RATIO) + 1 / sqrt(_RATE_RATIO)) / 2

_Player = TypeVar("_Player")


class Tally(Struct, frozen=True):
    """Running sums over settled rounds. Squares are in chips, so that they fit in 64 bits."""

    rounds: int = 0
    bet: int = 0  # Initial bets, in cents.
    net: int = 0  # The players' net, in cents.
    spot_squares: int = 0  # Each spot's initial bet, squared.
    round_squares: int = 0  # Each round's initial bets together, squared.
    net_squares: int = 0  # Each round's net, squared.

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(add, astuple(self), astuple(other)))


def tally_round(bets: Sequence[int], net: int) -> Tally:
    """One round's tally, for a table or a player, from each spot's initial bet and the net."""
    bet = sum(bets)
    return Tally(1, bet, net, sum(map(_squared, bets)), _squared(bet), _squared(net))


def _squared(cents: int) -> int:
    # Rounding up can only widen the alarm's band, so it cannot cause a false alarm.
    return -(-(cents**2) // CHIP**2)


class Assessment(Struct, frozen=True):
    """A return set against theory. Returns are percentages of initial bets; 100 breaks even."""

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
        """How far the players are ahead of theory, in standard deviations."""
        return (self.actual_percent - self.theoretical_percent) / self.deviation_percent

    @property
    def alarm(self) -> bool:
        """Whether players won more than chance allows. A low return only means poor play."""
        return self.actual_percent > self.high_percent


def assess(
    parts: Iterable[tuple[Tally, Odds]], false_alarm_rate: float = GAME_FALSE_ALARM_RATE
) -> Assessment | None:
    """Takes a tally and the odds for each rule set played. Returns None if nothing was bet."""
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
        margin_percent=_deviations_allowed(false_alarm_rate) * deviation_percent,
    )


def _deviations_allowed(false_alarm_rate: float) -> float:
    return _BETWEEN_RATES * sqrt(2 * log(_RATES / false_alarm_rate))


def improbable_players(
    parts: Mapping[_Player, Iterable[tuple[Tally, Odds]]],
    players: int,
    false_alarm_rate: float = PLAYER_FALSE_ALARM_RATE,
) -> list[tuple[_Player, Assessment]]:
    """The players who did better than chance allows, the least probable first.

    `players` is the number of all who ever played, so `parts` may omit those who are behind.
    """
    players = max(players, len(parts), 1)
    # An equal share for each player would exceed the rate as the site grows, because early players
    # were tested with larger shares. These shares stay within the rate however many players join.
    share = false_alarm_rate / (2 * players * (1 + log(players)) ** 2)
    assessed = ((player, assess(theirs, share)) for player, theirs in parts.items())
    found = [(player, result) for player, result in assessed if result and result.alarm]
    return sorted(found, key=lambda each: each[1].deviations, reverse=True)
