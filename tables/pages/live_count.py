"""What a private table's page needs in order to keep the count by itself."""

from django.utils.translation import gettext as _

from tables.blackjack.cards import CARDS, POINTS
from tables.blackjack.odds.counting import TAGS


def count_data() -> dict[str, object]:
    return {
        "tags": [(card, TAGS[POINTS[card]]) for card in CARDS],  # In the order of a view's shoe.
        "words": {
            "shown": _("Count %(running)s, true %(true)s, decks left %(decks)s"),
            "hidden": _("The count is hidden. You will be asked for it now and then."),
            "asking": _("What is the running count?"),
            "right": _("Right: the count is %(running)s."),
            "wrong": _("The count is %(running)s, not %(answer)s."),
            "uncountable": _("This game is shuffled after every round, so it cannot be counted."),
        },
    }
