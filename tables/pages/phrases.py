"""The text that the table's scripts show, translated here so that one catalogue serves all."""

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from tables.pages import coach_phrases, room_phrases
from tables.pages.controls import CONTROLS
from tables.wording.cards import RANK_NAMES, SUIT_NAMES
from tables.wording.events import AUTOMATIC, OWN_TEMPLATES, SPLIT_HAND, SPOT, TEMPLATES
from tables.wording.names import NAMELESS, game_titles
from tables.wording.rules import felt_print


def phrases() -> dict[str, object]:
    told_at_the_table = TEMPLATES | OWN_TEMPLATES
    return {
        "events": {key: _(text) for key, text in told_at_the_table.items()},
        "ranks": {key: _(text) for key, text in RANK_NAMES.items()},
        "suits": {key: _(text) for key, text in SUIT_NAMES.items()},
        "plays": {each.play: str(each.name) for group in CONTROLS.values() for each in group},
        "games": game_titles(),
        "automatic": _(AUTOMATIC),
        "spot": _(SPOT),
        "splitHand": _(SPLIT_HAND),
        "nameless": _(NAMELESS),
        "rooms": room_phrases.in_room(),
        **_felt(),
        **_prompts(),
        **_replay(),
    }


def _felt() -> dict[str, object]:
    return {
        "outcomes": {
            "blackjack": pgettext("outcome", "Blackjack"),
            "win": pgettext("outcome", "Win"),
            "push": pgettext("outcome", "Push"),
            "lose": pgettext("outcome", "Lose"),
            "bust": pgettext("outcome", "Bust"),
            "surrender": pgettext("outcome", "Given up"),
        },
        "print": felt_print(),
        "cardsLeft": _("%(cards)s cards"),
        "freshShoe": _("Fresh shoe"),
        "shuffling": _("Shuffling…"),
        "faceDown": _("a card face down"),
        "circle": _("Circle %(spot)s"),
        "you": _("You"),
        "ready": _("ready"),
        "stake": _("Stake"),
        "insurance": _("Insured"),
        "auto": pgettext("a move made by the clock", "auto"),
        "inPlay": _("Hand in play"),
        "youWin": _("You win"),
        "youLose": _("You lose"),
        "even": _("All square"),
        "net": _("Net"),
        "void": _("Round void: stakes returned"),
    }


def _prompts() -> dict[str, object]:
    return {
        "placeBets": _("Choose a chip, then a circle"),
        "dealWhenReady": _("Add more chips, or deal"),
        "waitingForOthers": _("Waiting for the other players"),
        "tableFull": _("Every spot is taken: you are watching"),
        "cannotStake": _("You cannot bet just now"),
        "outOfChips": _("Not enough chips for this table"),
        "insureSpot": _("Insurance for spot %(spot)s?"),
        "yourTurn": _("Your turn: %(total)s against %(dealer)s"),
        "anAce": _("an ace"),
        "theirTurn": _("%(name)s is playing"),
        "paused": _("This table is paused."),
        "closed": _("This table is closed. Choose another in the lobby."),
        "seconds": _("%(seconds)s s"),
        "hurry": _("Five seconds left"),
        "timedOut": _("Time ran out, so the table decided for you:"),
        "betsBack": _("Time ran out, and your bets went back to you."),
        "chip": _("Chip of %(amount)s"),
        "voided": pgettext("a round’s result", "void"),
        "replayOf": _("%(result)s: replay round %(round)s"),
        "copied": _("Copied"),
        "unreachable": _("The casino cannot be reached. Try again in a moment."),
    }


def _replay() -> dict[str, object]:
    return {
        "step": _("Step %(step)s of %(last)s"),
        "play": _("Run the replay"),
        "pause": _("Pause the replay"),
        "coach": coach_phrases.in_replay(),
    }
