"""Chips and percentages, in the active language's number format."""

from decimal import Decimal

from django.utils.formats import number_format
from django.utils.translation import gettext as _

from tables.blackjack.rules import CHIP


def chips(cents: int, *, signed: bool = False) -> str:
    """1,000 or 12.50 in English; 1 000 or 12,50 in French. `signed` adds + to a gain."""
    places = 2 if cents % CHIP else 0
    number = number_format(Decimal(abs(cents)) / CHIP, places, force_grouping=True)
    return f"{'−' if cents < 0 else '+' if signed and cents else ''}{number}"


def tone(cents: int) -> str:
    """The CSS class that colours an amount as a gain, a loss or neither."""
    return "gain" if cents > 0 else "loss" if cents else "quiet"


def percent(share: float, places: int = 2) -> str:
    return _("%(number)s%%") % {"number": number_format(f"{share:.{places}f}")}
