"""The exact chance of each way in which the dealer's hand can end."""

from collections import Counter
from functools import cache
from math import perm
from operator import mul
from typing import NamedTuple, TypeAlias

from tables.blackjack.cards import ACE, TEN, add_points
from tables.blackjack.hands import Hand
from tables.blackjack.odds.unseen import ALL_POINTS, Unseen, draws, hand_of, refilled, shoe_counts
from tables.blackjack.rules import Rules

Total: TypeAlias = tuple[int, bool]  # With whether it is soft.

STANDING_TOTALS = range(17, 22)
_BUST = 22
# Chances come in this order.
ENDINGS = (*[Hand(total=total) for total in (*STANDING_TOTALS, _BUST)], hand_of(ACE, TEN))
# Weights are kept for the low cards and the high cards apart, since each recurs far more often
# than a whole shoe does.
_LOW_RANKS = 3


class _Ways(NamedTuple):
    """Every set of cards that the dealer can draw and then stand on, sorted by total."""

    orders: list[float]  # In how many orders the set can be drawn.
    copies: list[bytes]  # For each rank, how many of it each set holds.
    sizes: bytes
    spans: list[slice]  # Where the sets of each standing total lie.


@cache
def _ways(start: Total, drawing: frozenset[Total]) -> _Ways:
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
                elif after[0] < _BUST:
                    standing[after[0], more] += orders
    sets = sorted(standing)
    edges = [sum(total < edge for total, _ in sets) for edge in (*STANDING_TOTALS, _BUST)]
    return _Ways(
        [float(standing[each]) for each in sets],
        [bytes(held[rank] for _, held in sets) for rank in range(len(ALL_POINTS))],
        bytes(sum(held) for _, held in sets),
        list(map(slice, edges, edges[1:])),
    )


class _Finisher:
    """Chances from one total, for shoes that cannot run out before the dealer stops.

    Every order of one set of cards is as likely as any other: the product of a falling factorial
    for each rank, over a falling factorial of the shoe's size. So no tree is walked.
    """

    def __init__(self, ways: _Ways) -> None:
        self._ways = ways
        self._longest = max(ways.sizes)
        self._weights: dict[tuple[int, bytes], list[float]] = {}
        self._shares: dict[int, list[float]] = {}

    def chances(self, counts: bytes) -> list[float]:
        low = self._weight(0, counts[:_LOW_RANKS])
        high = self._weight(_LOW_RANKS, counts[_LOW_RANKS:])
        each = list(map(mul, map(mul, low, high), self._share(sum(counts))))
        standing = [sum(each[span]) for span in self._ways.spans]
        return [*standing, 1 - sum(standing)]

    def _weight(self, rank: int, counts: bytes) -> list[float]:
        if (weight := self._weights.get((rank, counts))) is None:
            if len(counts) == 1:
                picks = [float(perm(counts[0], held)) for held in range(self._longest + 1)]
                weight = [picks[held] for held in self._ways.copies[rank]]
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
                for orders, size in zip(self._ways.orders, self._ways.sizes, strict=True)
            ]
        return share


class DealerOdds:
    """For one up card. It remembers every shoe that it is asked about, so keep it briefly."""

    def __init__(self, rules: Rules, up: int) -> None:
        self.peeks = rules.peeks_under(up)
        self._start = add_points(0, False, up)
        self._blackjack_holes = [hole for hole in ALL_POINTS if hand_of(up, hole).blackjack]
        totals = [(total, soft) for total in range(_BUST) for soft in (False, True)]
        self._drawing = frozenset(total for total in totals if rules.dealer_draws(*total))
        self._finishers: dict[Total, _Finisher] = {}
        self._known: dict[tuple[Total, Unseen], list[float]] = {}

    def blackjack(self, unseen: Unseen) -> float:
        counts = shoe_counts(unseen)
        return sum([counts[hole - ACE] for hole in self._blackjack_holes]) / sum(counts)

    def plays_on(self, unseen: Unseen) -> float:
        """The chance that no peek ends the round."""
        return 1 - self.blackjack(unseen) if self.peeks else 1.0

    def chances(self, unseen: Unseen) -> list[float]:
        """Of each of `ENDINGS`, before any peek."""
        *lower, twenty_one, bust = self._finish(self._start, unseen)
        blackjack = self.blackjack(unseen)
        return [*lower, twenty_one - blackjack, bust, blackjack]

    def _finish(self, total: Total, unseen: Unseen) -> list[float]:
        if total not in self._drawing:
            return [float(min(total[0], _BUST) == end) for end in (*STANDING_TOTALS, _BUST)]
        if (chances := self._known.get((total, unseen))) is None:
            chances = self._known[total, unseen] = self._draw(total, refilled(unseen))
        return chances

    def _draw(self, total: Total, unseen: Unseen) -> list[float]:
        counts = shoe_counts(unseen)
        hard_total = total[0] - 10 * total[1]
        if hard_total + sum(map(mul, counts, ALL_POINTS)) >= STANDING_TOTALS.start:
            if total not in self._finishers:
                self._finishers[total] = _Finisher(_ways(total, self._drawing))
            return self._finishers[total].chances(counts)
        # The shoe may run out under the dealer's hand, so its last cards are taken one by one.
        branches = [
            [chance * end for end in self._finish(add_points(*total, points), after)]
            for points, chance, after in draws(unseen, face_down=False)
        ]
        return [sum(ends) for ends in zip(*branches, strict=True)]
