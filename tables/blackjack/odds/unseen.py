"""The cards that a player has not seen, the hole card among them, counted by their points."""

from collections.abc import Iterable
from typing import TypeAlias

from tables.blackjack.cards import ACE, CARDS, POINTS, TEN, Card, Shoe, full_shoe
from tables.blackjack.hands import Hand

# One byte for each count, so that the many caches have a cheap key: ten bytes for the shoe, then
# ten for the discards, from which drawing goes on if the shoe runs out.
Unseen: TypeAlias = int

ALL_POINTS = range(ACE, TEN + 1)
CARD_WORTH = {points: card for card, points in POINTS.items()}
_DISCARDS_BIT = 8 * len(ALL_POINTS)
_IN_SHOE = {points: 1 << 8 * (points - ACE) for points in ALL_POINTS}
_IN_DISCARDS = {points: one << _DISCARDS_BIT for points, one in _IN_SHOE.items()}


def unseen_in(shoe: Shoe, decks: int) -> Unseen:
    """As a round opens."""
    return sum(
        count * _IN_SHOE[POINTS[card]] + (decks - count) * _IN_DISCARDS[POINTS[card]]
        for card, count in zip(CARDS, shoe, strict=True)
    )


def fresh(decks: int) -> Unseen:
    return unseen_in(full_shoe(decks), decks)


def shoe_counts(unseen: Unseen) -> bytes:
    """From aces to tens."""
    return unseen.to_bytes(20, "little")[:10]


def refilled(unseen: Unseen) -> Unseen:
    """With the discards in the place of the shoe, if it is empty."""
    return unseen if any(shoe_counts(unseen)) else unseen >> _DISCARDS_BIT


def draws(unseen: Unseen, *, face_down: bool = True) -> list[tuple[int, float, Unseen]]:
    """Each card that may come next: its points, its chance, and what is unseen after it.

    Which unseen card lies face down changes no chance, until it is the only one left.
    """
    counts, ones = shoe_counts(unseen), _IN_SHOE
    if sum(counts) <= face_down:
        counts, ones = shoe_counts(unseen >> _DISCARDS_BIT), _IN_DISCARDS
    left = sum(counts)
    return [
        (points, count / left, unseen - ones[points])
        for points, count in enumerate(counts, ACE)
        if count
    ]


def after_seeing(unseen: Unseen, cards: Iterable[Card | None]) -> Unseen:
    """`cards` are in the order drawn, with None for the hole card."""
    face_down = False
    for card in cards:
        unseen = refilled(unseen)
        if card is None:
            face_down = True
        else:
            left = {points: after for points, _, after in draws(unseen, face_down=face_down)}
            unseen = left[POINTS[card]]
    return unseen


def hand_of(*points: int, split: bool = False) -> Hand:
    hand = Hand(split=split)
    for each in points:
        hand = hand.taking(CARD_WORTH[each])
    return hand
