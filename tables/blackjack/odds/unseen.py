"""The cards that a player has not seen, counted by their points. A hole card is one of them."""

from collections.abc import Iterable
from typing import TypeAlias

from tables.blackjack.cards import ACE, CARDS, POINTS, TEN, Card, Shoe, full_shoe

# The counts are packed into one integer, a byte each, so that the many caches have a cheap key.
# The lowest ten bytes count the shoe. The next ten count the discards, which are dealt from if the
# shoe runs out. A last bit says that one of the cards counted in the shoe is the hole card.
Unseen: TypeAlias = int

ALL_POINTS = range(ACE, TEN + 1)
_DISCARDS_BIT = 8 * len(ALL_POINTS)
_SHOE_MASK = (1 << _DISCARDS_BIT) - 1
_HOLE_CARD = 1 << 2 * _DISCARDS_BIT
_IN_SHOE = {points: 1 << 8 * (points - ACE) for points in ALL_POINTS}
_IN_DISCARDS = {points: one << _DISCARDS_BIT for points, one in _IN_SHOE.items()}


def unseen_in(shoe: Shoe, decks: int) -> Unseen:
    """The unseen cards when a round opens with this shoe."""
    return sum(
        count * _IN_SHOE[POINTS[card]] + (decks - count) * _IN_DISCARDS[POINTS[card]]
        for card, count in zip(CARDS, shoe, strict=True)
    )


def fresh_shoe(decks: int) -> Unseen:
    return unseen_in(full_shoe(decks), decks)


def shoe_counts(unseen: Unseen) -> bytes:
    """How many cards of each value the shoe holds, from aces to tens."""
    return (unseen & _SHOE_MASK).to_bytes(10, "little")


def shoe_of(counts: Iterable[int]) -> Unseen:
    """A shoe with so many cards of each value, from aces to tens, and no discards."""
    return int.from_bytes(bytes(counts), "little")


def without(unseen: Unseen, *points: int) -> Unseen:
    """Takes out cards that the shoe is known to hold."""
    return unseen - sum(_IN_SHOE[each] for each in points)


def for_dealer(unseen: Unseen) -> Unseen:
    """The cards from which the dealer's next one comes.

    Turning the hole card is the same as drawing it from the shoe, so it is no longer set aside.
    An empty shoe is replaced by the discards.
    """
    unseen &= ~_HOLE_CARD
    return unseen if unseen & _SHOE_MASK else unseen >> _DISCARDS_BIT


def draws(unseen: Unseen) -> list[tuple[int, float, Unseen]]:
    """Each card that may come next: its points, its chance, and what is unseen after it."""
    counts, ones = shoe_counts(unseen), _IN_SHOE
    # Setting an unknown card aside as the hole card changes no chance, unless no other is left.
    if sum(counts) <= (1 if unseen & _HOLE_CARD else 0):
        counts, ones = shoe_counts(unseen >> _DISCARDS_BIT), _IN_DISCARDS
    left = sum(counts)
    return [
        (points, count / left, unseen - ones[points])
        for points, count in enumerate(counts, ACE)
        if count
    ]


def after_seeing(unseen: Unseen, cards: Iterable[Card | None]) -> Unseen:
    """What is still unseen after `cards`, given in the order drawn with None for a hole card."""
    for card in cards:
        if not unseen & _SHOE_MASK:
            unseen >>= _DISCARDS_BIT
        if card is None:
            unseen |= _HOLE_CARD
        else:
            unseen = next(after for points, _, after in draws(unseen) if points == POINTS[card])
    return unseen
