"""Counts the cards drawn, beside what chance would draw from the cards left at each moment."""

from collections.abc import Iterable, Sequence
from operator import add

from msgspec import Struct, field

from tables.blackjack.cards import POSITION, RANKS, Card, Shoe

SUITS = "SHDC"  # In the order of a shoe's counts.
FIRST = -1  # This stands for the card before a round's first.


class Row(Struct):
    """How often each rank or suit was drawn, and the sum of its chances at those draws."""

    drawn: list[int]
    expected: list[float]

    def __add__(self, other: "Row") -> "Row":
        return Row(
            list(map(add, self.drawn, other.drawn)), list(map(add, self.expected, other.expected))
        )


class Successions(Struct):
    """A row for each rank or suit that came just before in the same round."""

    rows: dict[int, Row] = {}

    def count(self, left: list[int], drawn: Iterable[int]) -> None:
        """`left` is how many of each the shoe held. The cards drawn are taken out of it."""
        before, total = FIRST, sum(left)
        for each in drawn:
            if (row := self.rows.get(before)) is None:
                row = self.rows[before] = Row([0] * len(left), [0.0] * len(left))
            row.drawn[each] += 1
            row.expected = [so_far + held / total for so_far, held in zip(row.expected, left)]  # noqa: B905
            left[each] -= 1
            before, total = each, total - 1

    def include(self, other: "Successions") -> None:
        for before, row in other.rows.items():
            self.rows[before] = self.rows[before] + row if before in self.rows else row


class CardCounts(Struct):
    ranks: Successions = field(default_factory=Successions)
    suits: Successions = field(default_factory=Successions)

    def count_round(self, shoe: Shoe, cards: Sequence[Card | None]) -> None:
        """Counts up to the first card that is not shown, or that the shoe did not hold.

        A shoe that runs out is refilled from the discards, and those draws are left out.
        """
        left, positions = list(shoe), []
        for card in cards:
            position = POSITION.get(card or "")
            if position is None or not left[position]:
                break
            left[position] -= 1
            positions.append(position)
        size = len(RANKS)
        by_suit = [shoe[start : start + size] for start in range(0, len(shoe), size)]
        self.ranks.count(list(map(sum, zip(*by_suit, strict=True))), [p % size for p in positions])
        self.suits.count(list(map(sum, by_suit)), [p // size for p in positions])

    def include(self, other: "CardCounts") -> None:
        self.ranks.include(other.ranks)
        self.suits.include(other.suits)
