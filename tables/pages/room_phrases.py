"""The text that the scripts show in a room: its standings, its reactions and its table."""

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from tables.wording.reactions import REACTIONS


def in_room() -> dict[str, object]:
    return {
        "roundOf": _("Round %(round)s of %(rounds)s"),
        "lastRound": _("Last round"),
        "noEnd": _("No end"),
        "over": pgettext("a room", "Ended"),
        "out": pgettext("a player with too few chips", "out"),
        "left": pgettext("a member of a room", "has left"),
        "freshStack": _("fresh stack"),
        "freshStacks": _("%(count)s fresh stacks"),
        "placeBet": _("Choose a chip, then your circle"),
        "betOrBeStaked": _("Bet, or the clock stakes %(amount)s for you"),
        "prompts": {
            "over": _("Play has ended"),
            "paused": _("The host has paused the room"),
            "elsewhere": _("You are watching this table"),
            "out": _("You are out, and watching"),
            "waiting": _("Waiting for the other tables"),
            "removed": "",
        },
        "reacts": _("%(name)s: %(reaction)s"),
        "reactions": {
            name: {"sign": sign, "words": str(words)} for name, (sign, words) in REACTIONS.items()
        },
    }
