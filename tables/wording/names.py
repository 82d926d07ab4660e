"""What games, tables, players, cards, moves and reactions are called, in the active language."""

import re
from collections.abc import Mapping

from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, pgettext_lazy

from tables.blackjack.cards import Card
from tables.reading import lobby
from tables.reading.lobby import private_table_id

OUTCOMES = {
    "blackjack": pgettext_lazy("outcome", "Blackjack"),
    "win": pgettext_lazy("outcome", "Win"),
    "push": pgettext_lazy("outcome", "Push"),
    "lose": pgettext_lazy("outcome", "Loss"),
    "bust": pgettext_lazy("outcome", "Bust"),
    "surrender": pgettext_lazy("outcome", "Surrender"),
    "voided": pgettext_lazy("outcome", "Void"),
}
MOVES = {
    "hit": pgettext_lazy("move", "Hit"),
    "stand": pgettext_lazy("move", "Stand"),
    "double": pgettext_lazy("move", "Double"),
    "split": pgettext_lazy("move", "Split"),
    "surrender": pgettext_lazy("move", "Surrender"),
    "insure": pgettext_lazy("move", "Insure"),
    "pass": pgettext_lazy("move", "Pass"),
}
NAMELESS = gettext_noop("Player %(player)s")
STAND_INS = {
    "guest": gettext_noop("Guest %(player)s"),
    "bot": gettext_noop("Bot %(player)s"),
    "player": NAMELESS,
    "closed": gettext_noop("Former player %(player)s"),
}
GENERATED_NAME = re.compile(rf"({'|'.join(STAND_INS)})-[0-9a-f]{{10}}")

RANK_NAMES = {
    "A": gettext_noop("ace"),
    "J": gettext_noop("jack"),
    "Q": gettext_noop("queen"),
    "K": gettext_noop("king"),
}
SUIT_NAMES = {
    "S": gettext_noop("%(rank)s of spades"),
    "H": gettext_noop("%(rank)s of hearts"),
    "D": gettext_noop("%(rank)s of diamonds"),
    "C": gettext_noop("%(rank)s of clubs"),
}
_SUIT_SIGNS = {"S": "♠", "H": "♥", "D": "♦", "C": "♣"}


# Each reaction has an emoji, and words for a screen reader.
REACTIONS = {
    "clap": ("👏", pgettext_lazy("a reaction", "Well played")),
    "laugh": ("😂", pgettext_lazy("a reaction", "Ha ha")),
    "wow": ("😮", pgettext_lazy("a reaction", "Wow")),
    "ouch": ("😖", pgettext_lazy("a reaction", "Ouch")),
    "luck": ("🍀", pgettext_lazy("a reaction", "Good luck")),
    "thanks": ("🙏", pgettext_lazy("a reaction", "Thanks")),
}


def game_titles() -> dict[str, str]:
    """The titles that are not simply the game's name with a capital letter."""
    return {
        "classic": _("Classic"),
        "europeen": "Européen",
        "double-deck": _("Double deck"),
        "high-limit": _("High limit"),
        "a-la-lettre": "À la lettre",
    }


def game_title(name: str) -> str:
    """The title that players see for a game or a shared table."""
    return game_titles().get(name) or str(capfirst(name))


def private_tables(player: int) -> dict[str, str]:
    """The titles of a player's private tables, by table id."""
    return {
        private_table_id(player, game): _("%(game)s, private") % {"game": game_title(game.name)}
        for game in lobby.all_games()
    }


def player_name(player: int, names: Mapping[int, str]) -> str:
    return names.get(player) or _(NAMELESS) % {"player": player}


def is_generated(name: str) -> bool:
    return bool(GENERATED_NAME.fullmatch(name.lower()))


def shown_name(player: int, name: str) -> str:
    """What players see: the name that was chosen, or words in place of one that was made up."""
    generated = GENERATED_NAME.fullmatch(name)
    return _(STAND_INS[generated[1]]) % {"player": player} if generated else name


def card_face(card: Card) -> tuple[str, str]:
    """The rank and suit as printed on a card. U+FE0E stops the suit being drawn as an emoji."""
    return card[0].replace("T", "10"), _SUIT_SIGNS[card[1]] + "\ufe0e"


def card_name(card: Card) -> str:
    rank, suit = card[0], card[1]
    word = _(RANK_NAMES[rank]) if rank in RANK_NAMES else card_face(card)[0]
    return _(SUIT_NAMES[suit]) % {"rank": word}


def total_text(total: int, soft: bool) -> str:
    return f"{total - 10} / {total}" if soft and total < 21 else str(total)


def count_text(count: int) -> str:
    """A Hi-Lo count, with its sign."""
    return f"{count:+}".replace("-", "−") if count else "0"
