"""Derives total-dependent basic strategy against one up card, and its expected net."""

from collections import defaultdict
from typing import TypeAlias

from tables.blackjack.cards import POINTS, add_points
from tables.blackjack.commands import Move
from tables.blackjack.hands import Hand
from tables.blackjack.odds.calculator import Calculator
from tables.blackjack.odds.dealer import DealerOdds, HandTotal
from tables.blackjack.odds.rulebook import hand_of, legal_moves, moves_after_split, payouts
from tables.blackjack.odds.strategy import Cell, Column, ranked
from tables.blackjack.odds.unseen import Unseen, draws
from tables.blackjack.rules import Rules

# For each total, the chance of each hand that makes it. A hand is identified by the cards that it
# leaves unseen.
_HandsByTotal: TypeAlias = defaultdict[HandTotal, defaultdict[Unseen, float]]
# A player's first two cards, their chance, and the cards unseen after them.
_Deal: TypeAlias = tuple[Hand, float, Unseen]

# Totals are decided in this order, because a hit leads only to a total that comes earlier.
_TOTALS: list[HandTotal] = [
    *[(total, False) for total in range(20, 10, -1)],
    *[(total, True) for total in range(20, 11, -1)],
    *[(total, False) for total in range(10, 3, -1)],
]
_MOST_PASSES = 5
# Pairs have their own rows in the chart. With this tiny weight, a pair decides the move for its
# total only if no other two cards make that total.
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
    column = _moves_for_totals(
        rules, dealer, [deal for deal in deals if legal_moves(deal[0], rules)]
    )
    calculator = Calculator(rules, dealer, column)
    net = 0.0
    for hand, chance, left in deals:
        if hand.blackjack:
            *_, won, tied = payouts(hand, rules)
            net += chance * (won + dealer.blackjack(left) * (tied - won) - 1)
            continue
        # A pair is first valued as if the spot were full. Valuing the split needs that cell, since
        # it says how to play the same pair when it cannot be split again.
        values = calculator.values(hand, left, rules.max_hands)
        if "split" in legal_moves(hand, rules):
            points = POINTS[hand.cards[0]]
            column.pairs[points] = ranked(values)
            values = calculator.values(hand, left)
            column.pairs[points] = _pair_cell(values, moves_after_split(points, rules))
        net += chance * (dealer.survives_peek(left) * (values[column.move(hand, values)] + 1) - 1)
    return column, net


def _pair_cell(values: dict[Move, float], after_split: tuple[Move, ...]) -> Cell:
    """A split ace that pairs again may not hit, so its cell needs fall-backs beyond a hit."""
    cell = ranked(values)
    if after_split:
        cell += ranked({move: values[move] for move in after_split})
    return tuple(dict.fromkeys(cell))


def _moves_for_totals(rules: Rules, dealer: DealerOdds, deals: list[_Deal]) -> Column:
    """Chooses the moves for hard and soft totals.

    The best move for a total depends on which hands reach it, and that depends on the moves for
    other totals. So the column is derived repeatedly, until it stops changing.
    """
    dealt: _HandsByTotal = defaultdict(lambda: defaultdict(float))
    for hand, chance, left in deals:
        weight = _PAIR_WEIGHT if "split" in legal_moves(hand, rules) else 1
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
            later = _worths(calculator, hand, ("stand", "hit"), drawn[total])
            plain = max(later, key=lambda move: first[move] + later[move])
            column.totals(hand.soft)[hand.total] = (*ranked(first)[:-1], plain)
        if column == previous:
            break
    return column


def _worths(
    calculator: Calculator, hand: Hand, moves: tuple[Move, ...], hands: dict[Unseen, float]
) -> dict[Move, float]:
    return {
        move: sum(chance * calculator.worth(move, hand, left) for left, chance in hands.items())
        for move in moves
    }


def _drawn_to(dealt: _HandsByTotal, column: Column) -> _HandsByTotal:
    """The hands of three cards or more that following `column` leads to."""
    drawn: _HandsByTotal = defaultdict(lambda: defaultdict(float))
    for total in reversed(_TOTALS):
        cell = column.totals(total[1]).get(total[0], ("stand",))
        for move, hands in ((cell[0], dealt[total]), (cell[-1], drawn[total])):
            if move == "hit":
                for left, chance in hands.items():
                    for points, then, after in draws(left):
                        drawn[add_points(*total, points)][after] += chance * then
    return drawn
