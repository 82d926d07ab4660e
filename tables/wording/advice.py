"""Why the chart makes a move, in one sentence of the active language."""

from django.utils.translation import gettext as _

from tables.blackjack.odds.coach import Advice
from tables.blackjack.odds.rulebook import STANDING_TOTALS
from tables.wording.amounts import percent


def why(advice: Advice) -> str:
    """Each sentence is true of every hand that gets it, under any rules."""
    move, hand = advice.move, advice.hand
    if len(advice.values) == 1:
        return _("It is the only move open to you.")
    if move == "pass":
        return _("Insurance pays 2 to 1, but fewer than one card in three is worth ten.")
    if move == "surrender":
        return _("Played on, this hand loses more than half its bet on average.")
    if move == "double":
        return _("With just one more card, this hand wins more often than it loses.")
    if move == "split":
        if advice.values[move] > 0:
            return _("These cards win more on average as two hands than as one.")
        return _("These cards lose less on average as two hands than as one.")
    if move == "hit" and (hand.soft or hand.total <= 11):
        return _("No card can bust this hand, and drawing does better on average than standing.")
    if hand.total >= STANDING_TOTALS.start:
        if move == "hit":
            return _("Drawing is risky, but against this card standing loses even more.")
        return _("Another card is more likely to spoil this hand than to improve it.")
    if move == "hit":
        sentence = _("Standing wins only if the dealer busts, just %(share)s of the time here.")
    else:
        sentence = _("The dealer busts %(share)s of the time here, so do not risk busting first.")
    return sentence % {"share": percent(100 * advice.dealer_busts, 0)}
