"""The Hi-Lo count, and the true counts at which a game's best moves change."""

from collections.abc import Container, Iterable, Sequence
from itertools import pairwise
from math import ceil, prod
from typing import TypeAlias

from msgspec import Struct

from tables.blackjack.cards import ACE, CARDS, POINTS, TEN, Card
from tables.blackjack.commands import Play
from tables.blackjack.odds.calculator import Calculator, insurance_value
from tables.blackjack.odds.dealer import DealerOdds
from tables.blackjack.odds.rulebook import hand_of
from tables.blackjack.odds.strategy import Column, ColumnValues
from tables.blackjack.odds.unseen import ALL_POINTS, Unseen, shoe_counts, shoe_of, without
from tables.blackjack.rules import Rules

TAGS = {ACE: -1, 2: 1, 3: 1, 4: 1, 5: 1, 6: 1, 7: 0, 8: 0, 9: 0, TEN: -1}  # By a card's points.
LOWEST_INDEX, HIGHEST_INDEX = -6, 8
DECK = len(CARDS)

# The two cards that stand for each row of the chart. The rows that are left out have no index
# between the lowest and the highest.
_HANDS = {
    **{f"hard {total}": (total // 2 - 1, total - total // 2 + 1) for total in range(7, 12)},
    **{f"hard {total}": (total - TEN, TEN) for total in range(12, 20)},
    **{f"soft {11 + points}": (ACE, points) for points in range(2, TEN)},
    **{f"pair {points}": (points, points) for points in ALL_POINTS},
}

_Values: TypeAlias = dict[Play, float]


class Index(Struct, frozen=True):
    """At `true_count` or above, `move` is the better play. Below it, `otherwise` is."""

    hand: str  # Such as "hard 16", "soft 18", "pair 10" or "insurance".
    up: int
    move: Play
    otherwise: Play
    true_count: int


def place_in_chart(index: Index) -> tuple[int, bool, int]:
    return ["insurance", *_HANDS].index(index.hand), index.up == ACE, index.up


def running_count(cards: Iterable[Card]) -> int:
    return sum(TAGS[POINTS[card]] for card in cards)


def true_count(running: int, unseen_cards: int) -> int:
    """The running count for each deck not yet seen, rounded down."""
    return running * DECK // max(unseen_cards, 1)


def index_play(indices: Sequence[Index], move: Play, legal: Container[Play], count: int) -> Play:
    """What the chart's `move` becomes at a true count. `indices` are those of one square."""
    usable = [index for index in indices if index.move in legal and index.otherwise in legal]
    for index in usable:
        if move == index.otherwise and count >= index.true_count:
            move = index.move
    for index in reversed(usable):
        if move == index.move and count < index.true_count:
            move = index.otherwise
    return move


class _SteadyDealer(DealerOdds):
    """Ignores the cards that the player draws, which saves most of the calculator's time."""

    def __init__(self, rules: Rules, up: int, unseen: Unseen) -> None:
        super().__init__(rules, up)
        exact = DealerOdds(rules, up)
        self._blackjack, self._chances = exact.blackjack(unseen), exact.chances(unseen)

    def blackjack(self, unseen: Unseen) -> float:
        return self._blackjack

    def chances(self, unseen: Unseen) -> list[float]:
        return self._chances


def indices_against(rules: Rules, up: int, column: Column, worth: ColumnValues) -> list[Index]:
    """The indices for one column of the chart. Those of one square come lowest first.

    Each move starts from its exact value in the chart. Only its change with the count is estimated.
    """
    shoes = [without(shoe, up) for shoe in _shoes(rules.decks)]
    calculators = [Calculator(rules, _SteadyDealer(rules, up, shoe), column) for shoe in shoes]
    found: list[Index] = []
    if up == ACE:
        values: list[_Values] = [{"pass": 0, "insure": insurance_value(rules, s)} for s in shoes]
        found += _crossings("insurance", up, shoes, values)
    for name, cards in _HANDS.items():
        hand = hand_of(*cards)
        exact = worth.pairs[cards[0]] if name.startswith("pair") else worth.of_total(hand)
        rough = [each.values(hand, shoe) for each, shoe in zip(calculators, shoes, strict=True)]
        level = rough[1]
        values = [{move: exact[move] + at[move] - level[move] for move in level} for at in rough]
        found += _crossings(name, up, [without(shoe, *cards) for shoe in shoes], values)
    return found


def _shoes(decks: int) -> list[Unseen]:
    """Three full shoes with a low, a level and a high count, made by trading low and high cards."""
    moved = ceil(decks * 2 / 3)  # Moving this many of each rank gives true counts of about ±7.
    return [
        shoe_of([(4 * decks - shift * TAGS[p]) * (4 if p == TEN else 1) for p in ALL_POINTS])
        for shift in (-moved, 0, moved)
    ]


def _crossings(hand: str, up: int, shoes: list[Unseen], values: list[_Values]) -> list[Index]:
    """Where the best move changes, given each move's value with each of the shoes."""
    counts = [_exact_count(shoe) for shoe in shoes]
    # True counts are rounded down, so a whole one stands for the middle of its range.
    by_count = {
        count: _interpolated(counts, values, count + 0.5)
        for count in range(LOWEST_INDEX - 1, HIGHEST_INDEX + 1)
    }
    # A total of three cards or more can only hit or stand, so that choice has an index too.
    choices: list[list[Play]] = [list(values[0])]
    if hand.startswith(("hard", "soft")):
        choices.append(["stand", "hit"])
    found = []
    for moves in choices:
        best = {count: max(moves, key=worth.__getitem__) for count, worth in by_count.items()}
        found += [
            Index(hand, up, best[count], best[below], count)
            for below, count in pairwise(best)
            if best[count] != best[below]
        ]
    return sorted(dict.fromkeys(found), key=lambda index: index.true_count)


def _exact_count(unseen: Unseen) -> float:
    counts = shoe_counts(unseen)
    return -DECK * sum(TAGS[points] * held for points, held in enumerate(counts, ACE)) / sum(counts)


def _interpolated(counts: list[float], values: list[_Values], count: float) -> _Values:
    """Values change smoothly with the count, so a parabola through three shoes serves for all."""
    weights = [
        prod((count - other) / (known - other) for other in counts if other != known)
        for known in counts
    ]
    return {
        move: sum(weight * each[move] for weight, each in zip(weights, values, strict=True))
        for move in values[0]
    }
