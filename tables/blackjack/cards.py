"""Cards and their points. A shoe has no order: it is the number left of each of the 52 cards."""

from collections.abc import Iterable
from typing import TypeAlias

Card: TypeAlias = str
Shoe: TypeAlias = tuple[int, ...]

RANKS = "A23456789TJQK"
CARDS: tuple[Card, ...] = tuple(rank + suit for suit in "SHDC" for rank in RANKS)
POSITION = {card: position for position, card in enumerate(CARDS)}
ACE, TEN = 1, 10
POINTS = {card: min(RANKS.index(card[0]) + 1, TEN) for card in CARDS}


def add_points(total: int, soft: bool, points: int) -> tuple[int, bool]:
    """A hand's best total after one more card, and whether an ace still counts as 11."""
    hard = total + points - (10 if soft else 0)
    if (soft or points == ACE) and hard <= 11:
        return hard + 10, True
    return hard, False


def full_shoe(decks: int) -> Shoe:
    return (decks,) * len(CARDS)


def shoe_less(shoe: Shoe, cards: Iterable[Card]) -> Shoe:
    counts = list(shoe)
    for card in cards:
        counts[POSITION[card]] -= 1
    return tuple(counts)
