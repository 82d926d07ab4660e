"""The Hi-Lo count at a table, from only the cards that have been face up since the shuffle."""

from typing import NamedTuple

from tables.blackjack.cards import CARDS, POINTS, full_shoe, shoe_less
from tables.blackjack.odds.counting import TAGS
from tables.blackjack.state import Table


class ShoeCount(NamedTuple):
    running: int
    cards_left: int  # The cards not yet seen, which include a face-down hole card.


def count_at(table: Table) -> ShoeCount:
    """The count in any state of a table, such as a `Step`'s. It reads no earlier round.

    A round opens with the full shoe less every card shown since the shuffle. No card is burnt, and
    a void or a change of rules brings a shuffle. At a shared table, every card that was shown
    counts, whether or not the player was there.
    """
    # If the shoe runs out in mid-round, the discards are shuffled and are unseen again.
    ran_out = table.cards_drawn > sum(table.shoe)
    unseen = shoe_less(full_shoe(table.game.rules.decks) if ran_out else table.shoe, table.face_up)
    # A full shoe's tags sum to zero, so the seen cards' sum is the opposite of the others'.
    tags = sum(TAGS[POINTS[card]] * left for card, left in zip(CARDS, unseen, strict=True))
    return ShoeCount(-tags, sum(unseen))
