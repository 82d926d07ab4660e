"""A rule set's house edge, variance and basic strategy."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TypeAlias, assert_never

from msgspec import Struct

from tables.blackjack.cards import ACE, add_points
from tables.blackjack.hands import Hand
from tables.blackjack.odds.basic_strategy import basic_strategy
from tables.blackjack.odds.calculator import insurance_value
from tables.blackjack.odds.counting import Index, indices_against, place_in_chart
from tables.blackjack.odds.dealer import DealerOdds
from tables.blackjack.odds.rulebook import DEALER_ENDINGS, hand_of, legal_moves, payouts
from tables.blackjack.odds.strategy import Column, ColumnValues, Strategy
from tables.blackjack.odds.unseen import draws, fresh_shoe
from tables.blackjack.rules import Rules

_Moments: TypeAlias = tuple[float, float]  # The mean of a net, and the mean of its square.


def variance_and_covariance(rules: Rules, strategy: Strategy) -> tuple[float, float]:
    """The variance of one spot's net, and the covariance of two spots, in squared bets.

    Only here are cards drawn with replacement. That makes the hands independent once the dealer's
    ending is known, so one calculation covers both split hands and neighbouring spots.
    """
    cards = draws(fresh_shoe(rules.decks))
    chances = {points: chance for points, chance, _ in cards}
    cases = []
    for up, chance, unseen in cards:
        dealer = DealerOdds(rules, up)
        for ending, then in enumerate(dealer.chances(unseen)):
            ended_by_peek = dealer.peeks and DEALER_ENDINGS[ending].blackjack
            moments = _spot_moments(
                rules, strategy.columns[up], chances, ending, ended_by_peek=ended_by_peek
            )
            cases.append((chance * then, moments))
    mean, square = _weighted_sum(cases)
    shared = sum(chance * moments[0] ** 2 for chance, moments in cases)
    return square - mean**2, shared - mean**2


def _weighted_sum(cases: Iterable[tuple[float, _Moments]]) -> _Moments:
    mean = square = 0.0
    for chance, moments in cases:
        mean += chance * moments[0]
        square += chance * moments[1]
    return mean, square


def _spot_moments(
    rules: Rules, column: Column, chances: dict[int, float], ending: int, *, ended_by_peek: bool
) -> _Moments:
    """The moments of one spot's net, given the index of the dealer's ending."""

    def settled(hand: Hand, stakes: int = 1) -> _Moments:
        net = stakes * (payouts(hand, rules)[ending] - 1)
        return net, net**2

    @cache
    def drawing(total: int, soft: bool, *, doubled: bool) -> _Moments:
        cases = []
        for points, chance in chances.items():
            new_total, new_soft = add_points(total, soft, points)
            if doubled or new_total >= 21 or column.totals(new_soft)[new_total][-1] == "stand":
                cases.append((chance, settled(Hand(total=new_total), 1 + doubled)))
            else:
                cases.append((chance, drawing(new_total, new_soft, doubled=False)))
        return _weighted_sum(cases)

    def playing(first: int, second: int, hands: int, waiting: int) -> _Moments:
        """The net of this hand and of the `waiting` split hands that follow it."""
        hand = hand_of(first, second, split=hands > 1)
        legal = () if ended_by_peek else legal_moves(hand, rules, hands)
        move = column.move(hand, legal) if legal else "stand"
        if move == "split":
            return splitting(first, hands + 1, waiting + 2)
        if move in ("hit", "double"):
            mean, square = drawing(hand.total, hand.soft, doubled=move == "double")
        elif move in ("stand", "surrender"):
            mean, square = settled(hand if move == "stand" else Hand(surrendered=True))
        else:
            assert_never(move)
        rest, rest_square = splitting(first, hands, waiting) if waiting else (0.0, 0.0)
        return mean + rest, square + 2 * mean * rest + rest_square

    @cache
    def splitting(first: int, hands: int, waiting: int) -> _Moments:
        return _weighted_sum(
            (chance, playing(first, second, hands, waiting - 1))
            for second, chance in chances.items()
        )

    return _weighted_sum((chance, splitting(first, 1, 1)) for first, chance in chances.items())


class Odds(Struct, frozen=True):
    """The results of basic strategy from a fresh shoe, measured against the initial bet."""

    house_edge_percent: float
    variance: float  # The variance of one spot's net in a round, in squared bets.
    covariance: float  # Two spots of one round are correlated, because they share the dealer.
    strategy: Strategy
    values: dict[int, ColumnValues]  # With the same keys as the strategy's columns.
    insurance: float  # The expected net of insuring, as a share of the bet.
    indices: list[Index]  # The true counts at which a Hi-Lo counter leaves the strategy.

    @property
    def return_percent(self) -> float:
        return 100 - self.house_edge_percent


@lru_cache(maxsize=32)
def odds_for(rules: Rules) -> Odds:
    """This takes seconds, so pages read a stored result instead of calling it."""
    columns, values, net, insurance = {}, {}, 0.0, 0.0
    indices: list[Index] = []
    for up, chance, unseen in draws(fresh_shoe(rules.decks)):
        columns[up], values[up], expected = basic_strategy(rules, up, unseen)
        net += chance * expected
        indices += indices_against(rules, up, columns[up], values[up])
        if up == ACE:
            insurance = insurance_value(rules, unseen)
    strategy = Strategy(columns, insurance > 0)
    indices.sort(key=place_in_chart)
    spread = variance_and_covariance(rules, strategy)
    return Odds(-100 * net, *spread, strategy, values, insurance, indices)
