"""What games, tables, players, moves and outcomes are called, in the active language."""

from collections.abc import Mapping

from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, pgettext_lazy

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


def game_titles() -> dict[str, str]:
    """The titles that are not simply the game's name with a capital letter."""
    return {"classic": _("Classic"), "a-la-lettre": "À la lettre", "europeen": "Européen"}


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
