"""How widely a round's net scatters under a strategy.

Cards are drawn with replacement here. Hands are then independent once the dealer's ending is
known, which gives the variance of split hands and the covariance of neighbouring spots alike.
"""

from collections.abc import Iterable
from functools import cache
from typing import TypeAlias

from tables.blackjack.cards import add_points
from tables.blackjack.hands import Hand
from tables.blackjack.odds.calculator import returns
from tables.blackjack.odds.dealer import ENDINGS, DealerOdds
from tables.blackjack.odds.strategy import Column, Strategy, legal_moves
from tables.blackjack.odds.unseen import draws, fresh, hand_of
from tables.blackjack.rules import Rules

_Moments: TypeAlias = tuple[float, float]  # The mean of a net, and the mean of its square.

_hand_of = cache(hand_of)


def variance_and_covariance(rules: Rules, strategy: Strategy) -> tuple[float, float]:
    """Of one spot's net, and between two spots of one round, in squared bets."""
    cards = draws(fresh(rules.decks))
    chances = {points: chance for points, chance, _ in cards}
    cases = []
    for up, chance, unseen in cards:
        dealer = DealerOdds(rules, up)
        for ending, then in enumerate(dealer.chances(unseen)):
            peeked = dealer.peeks and ENDINGS[ending].blackjack
            moments = _spot(rules, strategy.columns[up], chances, ending, peeked=peeked)
            cases.append((chance * then, moments))
    mean, square = _mixed(cases)
    shared = sum(chance * moments[0] ** 2 for chance, moments in cases)
    return square - mean**2, shared - mean**2


def _mixed(cases: Iterable[tuple[float, _Moments]]) -> _Moments:
    mean = square = 0.0
    for chance, moments in cases:
        mean += chance * moments[0]
        square += chance * moments[1]
    return mean, square


def _spot(
    rules: Rules, column: Column, chances: dict[int, float], ending: int, *, peeked: bool
) -> _Moments:
    def settled(hand: Hand, stakes: int = 1) -> _Moments:
        net = stakes * (returns(hand, rules)[ending] - 1)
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
        return _mixed(cases)

    def playing(first: int, second: int, hands: int, waiting: int) -> _Moments:
        """This hand, and the split hands after it that wait for their second card."""
        hand = _hand_of(first, second, split=hands > 1)
        over = peeked or hand.done
        move = "stand" if over else column.move(hand, legal_moves(hand, rules, hands))
        if move == "split":
            return splitting(first, hands + 1, waiting + 2)
        if move in ("hit", "double"):
            mean, square = drawing(hand.total, hand.soft, doubled=move == "double")
        else:
            mean, square = settled(hand if move == "stand" else Hand(surrendered=True))
        rest, rest_square = splitting(first, hands, waiting) if waiting else (0.0, 0.0)
        return mean + rest, square + 2 * mean * rest + rest_square

    @cache
    def splitting(first: int, hands: int, waiting: int) -> _Moments:
        return _mixed(
            (chance, playing(first, second, hands, waiting - 1))
            for second, chance in chances.items()
        )

    return _mixed((chance, splitting(first, 1, 1)) for first, chance in chances.items())
