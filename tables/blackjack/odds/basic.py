"""Derives total-dependent basic strategy against one up card, and what it earns."""

from collections import defaultdict
from typing import TypeAlias

from tables.blackjack.cards import POINTS, add_points
from tables.blackjack.commands import Move
from tables.blackjack.hands import Hand
from tables.blackjack.odds.calculator import Calculator, returns
from tables.blackjack.odds.dealer import DealerOdds, Total
from tables.blackjack.odds.strategy import Column, legal_moves, ranked
from tables.blackjack.odds.unseen import Unseen, draws, hand_of
from tables.blackjack.rules import Rules

# Hands of one total, each known by the cards that it leaves unseen, with its chance.
_Holdings: TypeAlias = defaultdict[Total, defaultdict[Unseen, float]]
_Deal: TypeAlias = tuple[Hand, float, Unseen]

# A hit leads only to totals that come earlier here.
_TOTALS: list[Total] = [
    *[(total, False) for total in range(20, 10, -1)],
    *[(total, True) for total in range(20, 11, -1)],
    *[(total, False) for total in range(10, 3, -1)],
]
_MOST_PASSES = 5
# Pairs have rows of their own, so they decide a total only if no other two cards make it.
_PAIR_WEIGHT = 1e-9


def basic_strategy(rules: Rules, up: int, unseen: Unseen) -> tuple[Column, float]:
    """The chart's column, and the expected net of a round under it, as a share of the bet."""
    dealer = DealerOdds(rules, up)
    deals = [
        (hand_of(first, second), chance * then * (1 + (first != second)), left)
        for first, chance, after in draws(unseen)
        for second, then, left in draws(after)
        if first <= second
    ]
    column = _settle_totals(rules, dealer, [deal for deal in deals if not deal[0].done])
    calculator = Calculator(rules, dealer, column)
    net = 0.0
    for hand, chance, left in deals:
        if hand.blackjack:
            *_, otherwise, tied = returns(hand, rules)
            net += chance * (otherwise + dealer.blackjack(left) * (tied - otherwise) - 1)
            continue
        # A pair's other moves come first: they are how it is played once it can split no further.
        values = calculator.values(hand, left, rules.max_hands)
        if hand.may_split(rules, 1):
            column.pairs[POINTS[hand.cards[0]]] = ranked(values)
            values = calculator.values(hand, left)
            column.pairs[POINTS[hand.cards[0]]] = ranked(values)
        net += chance * (dealer.plays_on(left) * (values[column.move(hand, values)] + 1) - 1)
    return column, net


def _settle_totals(rules: Rules, dealer: DealerOdds, deals: list[_Deal]) -> Column:
    """The best move for a total depends on which hands reach it, and that on the moves."""
    dealt: _Holdings = defaultdict(lambda: defaultdict(float))
    for hand, chance, left in deals:
        weight = _PAIR_WEIGHT if hand.may_split(rules, 1) else 1
        dealt[hand.total, hand.soft][left] = chance * weight
    examples = {(hand.total, hand.soft): hand for hand, _, _ in deals}
    column = Column()
    for _ in range(_MOST_PASSES):
        drawn = _drawn_to(dealt, column)
        previous, column = column, Column()
        calculator = Calculator(rules, dealer, column)
        for total in _TOTALS:
            hand = examples[total]
            moves = legal_moves(hand, rules, rules.max_hands)
            first = _worths(calculator, hand, moves, dealt[total])
            later = _worths(calculator, hand, ["stand", "hit"], drawn[total])
            plain = max(later, key=lambda move: first[move] + later[move])
            column.totals(hand.soft)[hand.total] = (*ranked(first)[:-1], plain)
        if column == previous:
            break
    return column


def _worths(
    calculator: Calculator, hand: Hand, moves: list[Move], holdings: dict[Unseen, float]
) -> dict[Move, float]:
    return {
        move: sum(chance * calculator.worth(move, hand, left) for left, chance in holdings.items())
        for move in moves
    }


def _drawn_to(dealt: _Holdings, column: Column) -> _Holdings:
    """The hands of three cards or more that following `column` leads to."""
    drawn: _Holdings = defaultdict(lambda: defaultdict(float))
    for total in reversed(_TOTALS):
        cell = column.totals(total[1]).get(total[0], ("stand",))
        for move, holdings in ((cell[0], dealt[total]), (cell[-1], drawn[total])):
            if move == "hit":
                for left, chance in holdings.items():
                    for points, then, after in draws(left):
                        drawn[add_points(*total, points)][after] += chance * then
    return drawn
