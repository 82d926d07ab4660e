"""The text that the coach's scripts show, in the replay and in practice."""

from django.utils.translation import gettext as _
from django.utils.translation import pgettext


def in_replay() -> dict[str, str]:
    return {
        "hand": _("%(cards)s against %(up)s:"),
        "right": _("“%(move)s” is the chart’s move."),
        "wrong": _("The chart says “%(chart)s”; “%(move)s” costs %(cost)s on average."),
        "slight": _("The chart says “%(chart)s”, by a hair."),
        "counter": _(
            "From the cards already seen, a card counter would choose “%(move)s”, "
            "for %(gain)s more on average."
        ),
        "flawless": _("By the chart: %(right)s of %(all)s"),
        "summary": _("By the chart: %(right)s of %(all)s · cost of mistakes: %(cost)s"),
        "nothing": _("You made no decision in this round."),
        "away": _("The coach cannot be reached just now."),
        "chart": pgettext("a move", "chart"),
        "played": pgettext("a move", "played"),
        "mistake": pgettext("a move", "mistake"),
    }


def in_practice() -> dict[str, str]:
    return {
        "own": _("One of your mistakes"),
        "close": _("A close call"),
        "again": _("Once more"),
        "move": _("What is your move?"),
        "insurance": _("Insurance?"),
        "right": _("Right: %(move)s."),
        "wrong": _("The chart says: %(move)s."),
        "returns": _("This hand will come back."),
        "played": _("At the table you chose “%(move)s”."),
        "progress": _("%(done)s of %(all)s"),
        "score": _("Right first time: %(right)s of %(all)s"),
    }
