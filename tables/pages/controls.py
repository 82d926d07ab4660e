"""The table's buttons and keys.

Outside programs find a button by its name, or by part of it. So do not rename one, and do not give
a new one a name that contains another's, in any language.
"""

from typing import Literal, NamedTuple

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from tables.blackjack.commands import Play


class Control(NamedTuple):
    # "twice" and "repeat" are buttons that send other plays.
    play: Play | Literal["twice", "repeat"]
    name: Promise
    key: str
    sign: str = ""  # Shown in place of a name that is too long for its button.

    @property
    def key_name(self) -> Promise | str:
        return {"Enter": _("Enter"), "Space": _("Space")}.get(self.key, self.key)

    @property
    def key_sign(self) -> str:
        return {"Enter": "↵", "Space": "␣"}.get(self.key, self.key)


CONTROLS = {
    "betting": [
        Control("twice", _("Twice the stake"), "W", "×2"),
        Control("bet", _("Bet"), "B"),
        Control("rebet", _("Re-bet"), "R"),
        Control("deal", _("Deal"), "Enter"),
        Control("repeat", _("Repeat"), "Space"),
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
    ("1 – 7", _("Put the chip in that circle")),
    ("← →", _("Choose a chip")),
    ("U", _("Undo")),
    ("C", _("Clear")),
    ("T", _("Take the cashier’s top-up")),
    ("L", _("Replay the last round")),
    ("A", _("Hint")),
    ("K", _("Hi-Lo count")),
    ("Q", _("Answer the quiz")),
    ("F", _("Fast play")),
    ("M", _("Sound")),
    ("?", _("Keys")),
]
