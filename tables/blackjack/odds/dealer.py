"""The exact chance of each way in which the dealer's hand can end."""

from collections import Counter
from functools import cache
from math import perm
from operator import mul
from typing import NamedTuple, TypeAlias

from tables.blackjack.cards import ACE, add_points
from tables.blackjack.odds.rulebook import BUST, STANDING_TOTALS, hand_of
from tables.blackjack.odds.unseen import ALL_POINTS, Unseen, draws, for_dealer, shoe_counts
from tables.blackjack.rules import Rules

HandTotal: TypeAlias = tuple[int, bool]  # The points, and whether the hand is soft.

# Weights are cached separately for the three lowest ranks and for the rest, because the counts of
# either part repeat far more often than those of a whole shoe.
_LOW_RANKS = 3


class _CardSets(NamedTuple):
    """Every set of cards that the dealer can draw and then stand on, sorted by total."""

    orders: list[float]  # For each set, the number of orders in which it can be drawn.
    copies: list[bytes]  # For each rank, how many of it each set holds.
    sizes: bytes  # For each set, the number of cards in it.
    spans: list[slice]  # For each standing total, where its sets lie in these lists.


@cache
def _card_sets(start: HandTotal, drawing: frozenset[HandTotal]) -> _CardSets:
    standing: Counter[tuple[int, bytes]] = Counter()
    growing = Counter({(start, bytes(len(ALL_POINTS))): 1})
    while growing:
        hands, growing = growing, Counter()
        for (total, held), orders in hands.items():
            for rank, points in enumerate(ALL_POINTS):
                after = add_points(*total, points)
                more = held[:rank] + bytes([held[rank] + 1]) + held[rank + 1 :]
                if after in drawing:
                    growing[after, more] += orders
                elif after[0] < BUST:
                    standing[after[0], more] += orders
    sets = sorted(standing)
    edges = [sum(total < edge for total, _ in sets) for edge in (*STANDING_TOTALS, BUST)]
    return _CardSets(
        [float(standing[each]) for each in sets],
        [bytes(held[rank] for _, held in sets) for rank in range(len(ALL_POINTS))],
        bytes(sum(held) for _, held in sets),
        list(map(slice, edges, edges[1:])),
    )


class _DeepShoeOdds:
    """The dealer's chances from one total, when the shoe cannot run out before the dealer stops.

    All orders of one set of cards are equally likely. The chance of each is a product of falling
    factorials, one for each rank, divided by a falling factorial of the shoe's size. Summing that
    over the sets is much faster than following every sequence of draws.
    """

    def __init__(self, card_sets: _CardSets) -> None:
        self._card_sets = card_sets
        self._longest = max(card_sets.sizes)
        self._weights: dict[tuple[int, bytes], list[float]] = {}
        self._shares: dict[int, list[float]] = {}

    def chances(self, counts: bytes) -> list[float]:
        low = self._weight(0, counts[:_LOW_RANKS])
        high = self._weight(_LOW_RANKS, counts[_LOW_RANKS:])
        each = list(map(mul, map(mul, low, high), self._share(sum(counts))))
        standing = [sum(each[span]) for span in self._card_sets.spans]
        return [*standing, 1 - sum(standing)]

    def _weight(self, rank: int, counts: bytes) -> list[float]:
        if (weight := self._weights.get((rank, counts))) is None:
            if len(counts) == 1:
                picks = [float(perm(counts[0], held)) for held in range(self._longest + 1)]
                weight = [picks[held] for held in self._card_sets.copies[rank]]
            else:
                first, rest = self._weight(rank, counts[:1]), self._weight(rank + 1, counts[1:])
                weight = list(map(mul, first, rest))
            self._weights[rank, counts] = weight
        return weight

    def _share(self, left: int) -> list[float]:
        if (share := self._shares.get(left)) is None:
            deals = [perm(left, size) for size in range(self._longest + 1)]
            share = self._shares[left] = [
                orders / deals[size] if size <= left else 0.0
                for orders, size in zip(self._card_sets.orders, self._card_sets.sizes, strict=True)
            ]
        return share


class DealerOdds:
    """The dealer's chances with one up card.

    An instance caches every shoe that it is asked about, so it should not be kept for long.
    """

    def __init__(self, rules: Rules, up: int) -> None:
        self.peeks = rules.peeks_under(up)
        self._start = add_points(0, False, up)
        self._blackjack_cards = [card for card in ALL_POINTS if hand_of(up, card).blackjack]
        totals = [(total, soft) for total in range(BUST) for soft in (False, True)]
        self._drawing = frozenset(total for total in totals if rules.dealer_draws(*total))
        self._deep_shoe_odds: dict[HandTotal, _DeepShoeOdds] = {}
        self._known: dict[tuple[HandTotal, Unseen], list[float]] = {}

    def blackjack(self, unseen: Unseen) -> float:
        """The chance that the dealer's second card makes a blackjack."""
        counts = shoe_counts(for_dealer(unseen))
        return sum([counts[card - ACE] for card in self._blackjack_cards]) / sum(counts)

    def survives_peek(self, unseen: Unseen) -> float:
        """The chance that the round is not ended by a peek. It is 1 if there is no peek."""
        return 1 - self.blackjack(unseen) if self.peeks else 1.0

    def chances(self, unseen: Unseen) -> list[float]:
        """The chance of each of `DEALER_ENDINGS`, before any peek."""
        *lower, twenty_one, bust = self._finish(self._start, unseen)
        blackjack = self.blackjack(unseen)
        return [*lower, twenty_one - blackjack, bust, blackjack]

    def _finish(self, total: HandTotal, unseen: Unseen) -> list[float]:
        if total not in self._drawing:
            return [float(min(total[0], BUST) == end) for end in (*STANDING_TOTALS, BUST)]
        if (chances := self._known.get((total, unseen))) is None:
            chances = self._known[total, unseen] = self._draw(total, for_dealer(unseen))
        return chances

    def _draw(self, total: HandTotal, unseen: Unseen) -> list[float]:
        counts = shoe_counts(unseen)
        hard_total = total[0] - 10 * total[1]
        if hard_total + sum(map(mul, counts, ALL_POINTS)) >= STANDING_TOTALS.start:
            if total not in self._deep_shoe_odds:
                self._deep_shoe_odds[total] = _DeepShoeOdds(_card_sets(total, self._drawing))
            return self._deep_shoe_odds[total].chances(counts)
        # The shoe may run out while the dealer draws, so its last cards are taken one by one.
        branches = [
            [chance * end for end in self._finish(add_points(*total, points), after)]
            for points, chance, after in draws(unseen)
        ]
        return [sum(ends) for ends in zip(*branches, strict=True)]
