"""All that the site says about each rule. A new field of `Rules` needs one entry in `RULES`.

A blank such as `%(decks)s` is filled with the value of the rule of that name.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext_lazy

Text = str | Promise
Value = int | str


class Words(NamedTuple):
    """What each place says about one value of a rule. A place that is left out says nothing."""

    console: str = ""  # Needed for a choice. A number, or a yes or no, is shown as it is.
    highlight: Text = ""  # In the short list by which players compare games.
    felt: Text = ""  # Printed on the table, but only for a rule that has no `unit`.
    # Sentences for the rules page. Only these may have blanks for other rules and for examples.
    explanation: tuple[Text, ...] = ()


class Rule(NamedTuple):
    label: str  # In the console, which is in English only.
    section: Literal["Cards", "Play", "Bets, in chips", "Clocks"]  # In the console's form.
    paragraph: str = ""  # Where templates/website/rules.html puts the explanation.
    values: Mapping[Value, Words] = {}
    other_values: Words = Words()  # For the numbers that `values` does not list.
    unit: Literal["", "chips", "seconds", "percent"] = ""
    # The rule is mentioned only if each rule named here has at least the value given.
    needs: Mapping[str, int] = {}

    def words(self, value: Value) -> Words:
        return self.values.get(value, self.other_values)


# Printed on the felt of every game.
BET_LIMITS = _("Bets %(min_bet)s to %(max_bet)s")
INSURANCE_PAYS = _("Insurance pays 2 to 1")

_DECKS = ngettext_lazy("%(decks)s deck", "%(decks)s decks", "decks")
_SHOE = ngettext_lazy(
    "Cards come from one deck.", "Cards come from a shoe of %(decks)s decks.", "decks"
)
_BLACKJACK = Words(
    highlight=_("Blackjack pays %(blackjack_pays)s"),
    explanation=(_(
        "An ace and a card worth 10, as dealt. It beats any other 21 and pays %(blackjack_pays)s, "
        "so %(example_prize)s for a bet of %(example_bet)s."
    ),),
)  # fmt: skip
_SOME_DOUBLES = Words(
    highlight=_("Double on %(double_on)s"),
    felt=_("Double on %(double_on)s"),
    explanation=(_("Only two cards that total %(double_on)s may double."),),
)
_SPLITS = Words(
    felt=_("Split to %(max_hands)s hands"),
    explanation=(_(
        "Turn two cards of equal value into two hands, each with your bet, up to %(max_hands)s "
        "hands on a spot. Split aces get one card each. After a split, an ace and a ten make 21 "
        "but no blackjack."
    ),),
)  # fmt: skip
_INSURANCE = Words(
    felt=_("Insurance costs %(insurance_stake)s of the bet"),
    explanation=(_(
        "When the dealer shows an ace, bet on the side that they have blackjack. It costs "
        "%(example_insurance)s for a bet of %(example_bet)s, and pays 2:1."
    ),),
)  # fmt: skip
_HOLE_CARD = _("Each spot gets two cards face up. The dealer gets one face up and one face down.")

# Every list and paragraph takes the rules in this order.
RULES = {
    "decks": Rule("Decks", "Cards", "shoe", other_values=Words(
        highlight=_DECKS, felt=_DECKS, explanation=(_SHOE,),
    )),
    "penetration": Rule(
        "Penetration, %", "Cards", "shoe", unit="percent",
        values={0: Words(explanation=(_("It is shuffled after every round."),))},
        other_values=Words(explanation=(_(
            "It is shuffled between rounds, once %(penetration)s of it has been dealt. "
            "You may count cards."
        ),)),
    ),
    "blackjack_pays": Rule("Blackjack pays", "Play", "blackjack", {
        "3:2": _BLACKJACK._replace(console="3:2", felt=_("Blackjack pays 3 to 2")),
        "6:5": _BLACKJACK._replace(console="6:5", felt=_("Blackjack pays 6 to 5")),
    }),
    "hit_soft_17": Rule("Dealer hits soft 17", "Cards", "dealer", {
        False: Words(
            highlight=_("Dealer stands on 17"),
            felt=_("Dealer must draw to 16 and stand on all 17s"),
            explanation=(_(
                "When every hand is played, the dealer hits on 16 or less, and stands on every 17."
            ),),
        ),
        True: Words(
            highlight=_("Dealer hits soft 17"),
            felt=_("Dealer must draw to 16 and hit soft 17"),
            explanation=(_(
                "When every hand is played, the dealer hits on 16 or less and on a soft 17, "
                "and stands on anything higher."
            ),),
        ),
    }),
    "double_on": Rule("Double on", "Play", "double", {
        "any": Words(
            console="any two cards",
            felt=_("Double on any two cards"),
            explanation=(_("Any two cards under 21 may double."),),
        ),
        "9-11": _SOME_DOUBLES._replace(console="9 to 11"),
        "10-11": _SOME_DOUBLES._replace(console="10 or 11"),
    }),
    "double_after_split": Rule("Double after a split", "Play", "double", {
        True: Words(explanation=(_("You may double after a split."),)),
        False: Words(
            highlight=_("No double after a split"),
            felt=_("No double after a split"),
            explanation=(_("You may not double after a split."),),
        ),
    }),
    "max_hands": Rule(
        "Hands from one spot", "Play", "split", {2: _SPLITS},
        other_values=_SPLITS._replace(highlight=_SPLITS.felt),
    ),
    "resplit_aces": Rule("Split aces again", "Play", "split", {
        False: Words(),
        True: Words(
            highlight=_("Aces may be split again"),
            felt=_("Aces may be split again"),
            explanation=(_(
                "A split ace that gets another ace may split again, if the spot has room, or stand."
            ),),
        ),
    }, needs={"max_hands": 3}),
    "surrender": Rule("Surrender", "Play", "surrender", {
        False: Words(),
        True: Words(
            highlight=_("Surrender allowed"),
            felt=_("Surrender allowed"),
            explanation=(_(
                "As the first decision on a hand that is not split, give it up and get half of "
                "your bet back."
            ),),
        ),
    }),
    "insurance_stake": Rule("Insurance costs", "Play", "insure", {
        "1/2": _INSURANCE._replace(console="half the bet"),
        "3/2": _INSURANCE._replace(
            console="1½ times the bet", highlight=_("Insurance costs 1½ bets")
        ),
    }),
    "min_bet": Rule("Minimum bet", "Bets, in chips", unit="chips"),
    "max_bet": Rule("Maximum bet", "Bets, in chips", unit="chips"),
    "spots_per_player": Rule("Spots for a player", "Bets, in chips", "deal", other_values=Words(
        explanation=(ngettext_lazy(
            "You bet on one spot, from %(min_bet)s to %(max_bet)s whole chips.",
            "You bet on up to %(spots_per_player)s spots, from %(min_bet)s to %(max_bet)s whole "
            "chips on each.",
            "spots_per_player",
        ),),
    )),
    "peek": Rule("Dealer peeks under", "Cards", "deal", {
        "ace_ten": Words(
            console="an ace or a ten",
            explanation=(_HOLE_CARD, _(
                "Under an ace or a card worth 10 the dealer peeks, and a blackjack ends the round "
                "before anyone plays."
            )),
        ),
        "ace": Words(
            console="an ace",
            highlight=_("Peek under an ace only"),
            explanation=(_HOLE_CARD, _(
                "The dealer peeks under an ace only. A blackjack under a card worth 10 shows at "
                "the end, and takes the whole stake of every hand but a blackjack or a surrendered "
                "one, doubles and splits included."
            )),
        ),
        "none": Words(
            console="nothing: no hole card",
            highlight=_("No hole card"),
            felt=_("No hole card"),
            explanation=(_(
                "Each spot gets two cards face up. The dealer gets one, and takes a second only "
                "after everyone has played. A blackjack then takes the whole stake of every hand "
                "but a blackjack or a surrendered one, doubles and splits included, and insurance "
                "is settled."
            ),),
        ),
    }),
    "bet_seconds": Rule("Seconds to bet", "Clocks", "clocks", unit="seconds", other_values=Words(
        explanation=(_(
            "At a shared table the cards are dealt %(bet_seconds)s after the first bet, or as soon "
            "as everyone is ready, and you have %(turn_seconds)s for each decision. At a private "
            "table you have %(private_turn_seconds)s, and bets left undealt for that long go back "
            "to you."
        ),),
    )),
    "turn_seconds": Rule("Seconds to decide", "Clocks", unit="seconds"),
    "private_turn_seconds": Rule("Seconds at a private table", "Clocks", unit="seconds"),
    "shuffle_seconds": Rule("Seconds to shuffle", "Clocks", unit="seconds"),
}  # fmt: skip
