"""Counts the cards that an audit deals again, and tests whether they look random.

Each draw's chances are those of the cards left just before it. What was drawn, less those chances,
therefore has a mean of zero whatever came earlier, so neither drawing without replacement nor a
player's choice of when to stop can bias the sums. The chances vary from draw to draw, which makes
the sums vary slightly less than the test assumes. So its p-values err on the high side.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from math import erfc, exp, lgamma, log, sqrt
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


# This is the chance that a report on honest cards calls them suspect.
FALSE_ALARM_RATE = 0.001
# With fewer cards expected in some cell, the chi-squared distribution is too rough a guide.
LEAST_EXPECTED = 10


class ChiSquaredTest(Struct, frozen=True):
    name: str
    statistic: float
    degrees: int
    p_value: float | None  # None while there are too few cards.

    @property
    def p_text(self) -> str:
        if self.p_value is None:
            return "too few cards"
        return f"{self.p_value:.4f}" if self.p_value >= 0.0001 else "below 0.0001"


class Frequency(Struct, frozen=True):
    name: str
    drawn: int
    expected: float


class RandomnessReport(Struct, frozen=True):
    cards: int
    tests: list[ChiSquaredTest]
    frequencies: list[Frequency]

    @property
    def suspect(self) -> list[str]:
        """The names of the tests that chance does not explain."""
        least = FALSE_ALARM_RATE / len(self.tests)
        return [t.name for t in self.tests if t.p_value is not None and t.p_value < least]

    @property
    def conclusion(self) -> str:
        if self.suspect:
            return f"Chance does not explain these: {', '.join(self.suspect)}."
        if all(test.p_value is None for test in self.tests):
            return "Too few cards have been dealt to tell."
        return "The cards are as chance would deal them."


def report_on(counts: CardCounts) -> RandomnessReport:
    ranks, suits = _whole(counts.ranks, len(RANKS)), _whole(counts.suits, len(SUITS))
    rank_names = [rank.replace("T", "10") for rank in RANKS]
    suit_names = ("spades", "hearts", "diamonds", "clubs")
    return RandomnessReport(
        cards=sum(ranks.drawn),
        tests=[
            _test("ranks", [ranks]),
            _test("suits", [suits]),
            _test("successive ranks", _after_each(counts.ranks, len(RANKS))),
            _test("successive suits", _after_each(counts.suits, len(SUITS))),
        ],
        frequencies=[
            *map(Frequency, rank_names, ranks.drawn, ranks.expected),
            *map(Frequency, suit_names, suits.drawn, suits.expected),
        ],
    )


def randomness_lines(report: RandomnessReport) -> Iterator[str]:
    yield f"Randomness of {report.cards:,} cards, against what their shoes held:"
    yield f"  {'':<18}{'drawn':>12}{'expected':>14}"
    for each in report.frequencies:
        yield f"  {each.name:<18}{each.drawn:>12,}{each.expected:>14,.1f}"
    yield f"  {'':<18}{'chi-squared':>12}{'degrees':>14}  p-value"
    for test in report.tests:
        yield f"  {test.name:<18}{test.statistic:>12,.1f}{test.degrees:>14}  {test.p_text}"
    yield report.conclusion


def chi_squared_tail(statistic: float, degrees: int) -> float:
    """The chance of a statistic at least this large. For whole degrees it is a finite series."""
    if statistic <= 0:
        return 1.0
    half, odd = statistic / 2, degrees % 2
    powers = (step + odd / 2 for step in range(degrees // 2))
    series = sum(exp(power * log(half) - half - lgamma(power + 1)) for power in powers)
    return min(1.0, series + odd * erfc(sqrt(half)))


def _empty(size: int) -> Row:
    return Row([0] * size, [0.0] * size)


def _whole(successions: Successions, size: int) -> Row:
    return reduce(add, successions.rows.values(), _empty(size))


def _after_each(successions: Successions, size: int) -> list[Row]:
    return [successions.rows.get(before, _empty(size)) for before in range(size)]


def _test(name: str, rows: Sequence[Row]) -> ChiSquaredTest:
    cells = [cell for row in rows for cell in zip(row.drawn, row.expected, strict=True)]
    statistic = sum((drawn - expected) ** 2 / expected for drawn, expected in cells if expected)
    degrees = len(cells) - len(rows)
    enough = min(expected for _, expected in cells) >= LEAST_EXPECTED
    return ChiSquaredTest(
        name, statistic, degrees, chi_squared_tail(statistic, degrees) if enough else None
    )
