"""The table's buttons and keys. Do not rename a button: outside programs find it by its name."""

from typing import NamedTuple

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from tables.blackjack.commands import Play


class Control(NamedTuple):
    play: Play
    name: Promise
    key: str


CONTROLS = {
    "betting": [
        Control("bet", _("Bet"), "B"),
        Control("rebet", _("Re-bet"), "R"),
        Control("deal", _("Deal"), "Enter"),
    ],
    "moves": [
        Control("hit", _("Hit"), "H"),
        Control("stand", _("Stand"), "S"),
        Control("double", _("Double"), "D"),
        Control("split", _("Split"), "P"),
        Control("surrender", _("Surrender"), "X"),
    ],
    "answers": [Control("insure", _("Insure"), "I"), Control("pass", _("Pass"), "N")],
}

# The other keys, which the help that `?` opens lists after those of the buttons.
SHORTCUTS = [
    (_("Space"), _("Re-bet and Deal")),
    ("1 – 7", _("Put the chip in that circle")),
    ("← →", _("Choose a chip")),
    ("U", _("Undo")),
    ("C", _("Clear")),
    ("T", _("Take the cashier’s top-up")),
    ("L", _("Replay the last round")),
    ("M", _("Sound")),
    ("?", _("Keys")),
]
