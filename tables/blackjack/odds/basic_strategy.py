"""Derives total-dependent basic strategy against one up card, and its expected net."""

from collections import defaultdict
from typing import TypeAlias

from tables.blackjack.cards import POINTS, add_points
from tables.blackjack.commands import Move
from tables.blackjack.hands import Hand
from tables.blackjack.odds.calculator import Calculator
from tables.blackjack.odds.dealer import DealerOdds, HandTotal
from tables.blackjack.odds.rulebook import hand_of, legal_moves, moves_after_split, payouts
from tables.blackjack.odds.strategy import Cell, Column, ColumnValues, ranked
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
_PLACES = 5  # Values are stored with the odds, which pages read, so they are kept short.
# Pairs have their own rows in the chart. With this tiny weight, a pair decides the move for its
# total only if no other two cards make that total.
_PAIR_WEIGHT = 1e-9


def basic_strategy(rules: Rules, up: int, unseen: Unseen) -> tuple[Column, ColumnValues, float]:
    """The chart's column, its moves' values, and a round's expected net as a share of the bet."""
    dealer = DealerOdds(rules, up)
    deals = [
        (hand_of(first, second), chance * then * (1 + (first != second)), left)
        for first, chance, after in draws(unseen)
        for second, then, left in draws(after)
        if first <= second
    ]
    *_, busts, _ = dealer.chances(unseen)
    column_values = ColumnValues(round(busts / dealer.survives_peek(unseen), _PLACES))
    playable = [deal for deal in deals if legal_moves(deal[0], rules)]
    column = _moves_for_totals(rules, dealer, playable, column_values)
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
            column_values.pairs[points] = {m: round(v, _PLACES) for m, v in values.items()}
        net += chance * (dealer.survives_peek(left) * (values[column.move(hand, values)] + 1) - 1)
    return column, column_values, net


def _pair_cell(values: dict[Move, float], after_split: tuple[Move, ...]) -> Cell:
    """A split ace that pairs again may not hit, so its cell needs fall-backs beyond a hit."""
    cell = ranked(values)
    if after_split:
        cell += ranked({move: values[move] for move in after_split})
    return tuple(dict.fromkeys(cell))


def _moves_for_totals(
    rules: Rules, dealer: DealerOdds, deals: list[_Deal], values: ColumnValues
) -> Column:
    """Chooses the moves for hard and soft totals, and fills in their `values`.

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
            both = {move: first[move] + later[move] for move in later}
            any_cards = _averages(dealer, both, dealt[total], drawn[total])
            two_cards = _averages(dealer, first, dealt[total])
            # The chart picks hit or stand by the average over all hands of this total. If two-card
            # hands alone favour the other move, they are given that average too, so that the values
            # shown agree with the chart.
            agrees = ranked(first)[-1] == plain
            values.two_cards[values.key(hand)] = two_cards if agrees else two_cards | any_cards
            values.more_cards[values.key(hand)] = any_cards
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


def _averages(
    dealer: DealerOdds, worths: dict[Move, float], *groups: dict[Unseen, float]
) -> dict[Move, float]:
    """Turns worths that were summed over groups of hands into the expected net of one hand."""
    weight = sum(
        chance * dealer.survives_peek(left) for hands in groups for left, chance in hands.items()
    )
    return {move: round(worth / weight - 1, _PLACES) for move, worth in worths.items()}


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
