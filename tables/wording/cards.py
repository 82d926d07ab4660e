"""Cards and the totals of hands, in the active language."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from tables.blackjack.cards import Card

RANK_NAMES = {
    "A": gettext_noop("ace"),
    "J": gettext_noop("jack"),
    "Q": gettext_noop("queen"),
    "K": gettext_noop("king"),
}
SUIT_NAMES = {
    "S": gettext_noop("%(rank)s of spades"),
    "H": gettext_noop("%(rank)s of hearts"),
    "D": gettext_noop("%(rank)s of diamonds"),
    "C": gettext_noop("%(rank)s of clubs"),
}
_SUIT_SIGNS = {"S": "♠", "H": "♥", "D": "♦", "C": "♣"}


def card_face(card: Card) -> tuple[str, str]:
    """The rank and suit as printed on a card. U+FE0E stops the suit being drawn as an emoji."""
    return card[0].replace("T", "10"), _SUIT_SIGNS[card[1]] + "\ufe0e"


def card_name(card: Card) -> str:
    rank, suit = card[0], card[1]
    word = _(RANK_NAMES[rank]) if rank in RANK_NAMES else card_face(card)[0]
    return _(SUIT_NAMES[suit]) % {"rank": word}


def total_text(total: int, soft: bool) -> str:
    return f"{total - 10} / {total}" if soft and total < 21 else str(total)
