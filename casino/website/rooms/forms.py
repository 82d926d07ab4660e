"""The forms that make a room and join one."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from casino.accounts.access import names
from casino.accounts.forms.identity import NameForm
from casino.accounts.forms.protection import ChipsField
from ledger.models import Player
from tables.blackjack.rules import CHIP
from tables.models import Game
from tables.reading import lobby
from tables.rooms.state import MOST_ROUNDS, usual_min_bet
from tables.wording.amounts import chips
from tables.wording.names import game_title


class JoinForm(NameForm):
    """Asks for a name, unless the player already has one."""

    def __init__(self, player: Player | None, *args: Any, **kwargs: Any) -> None:
        super().__init__(player, *args, **kwargs)
        self.fields["username"].help_text = _("Your friends see it in the standings.")
        if not is_nameless(player):
            del self.fields["username"]


class NewRoomForm(JoinForm):
    game = forms.ChoiceField(label=_("Game"))
    chips = ChipsField(label=_("Starting stack"), initial=1000 * CHIP)
    min_bet = ChipsField(
        label=_("Minimum bet (optional)"),
        help_text=_("If left empty, it is a twentieth of the stack, within the game’s limits."),
        required=False,
    )
    rounds = forms.IntegerField(
        label=_("Rounds"),
        initial=10,
        min_value=1,
        max_value=MOST_ROUNDS,
        localize=True,
        required=False,
        widget=forms.TextInput({"inputmode": "numeric", "autocomplete": "off"}),
    )
    # The template draws this field's control itself.
    endless = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def __init__(self, player: Player | None, *args: Any, **kwargs: Any) -> None:
        super().__init__(player, *args, **kwargs)
        self._games = {game.name: game for game in lobby.games()}
        self.fields["game"].choices = [_choice(game) for game in self._games.values()]  # type: ignore[attr-defined]
        if name := self.fields.get("username"):
            name.label, name.required = _("Your name (optional)"), False

    def clean_username(self) -> str:
        return super().clean_username() if self.cleaned_data["username"] else ""

    def clean(self) -> None:
        if self.cleaned_data["endless"]:
            # A room without an end hides this field, so its errors do not count.
            self.errors.pop("rounds", None)
            self.cleaned_data["rounds"] = None
        elif self.cleaned_data.get("rounds", 0) is None:
            missing = self.fields["rounds"].error_messages["required"]
            self.add_error("rounds", ValidationError(missing))
        if not self.errors and self.cleaned_data["min_bet"] is None:
            rules = self._games[self.cleaned_data["game"]].current.rules
            self.cleaned_data["min_bet"] = usual_min_bet(self.cleaned_data["chips"], rules)


def is_nameless(player: Player | None) -> bool:
    return player is None or (player.is_guest and not names.chosen_by(player))


def _choice(game: Game) -> tuple[str, str]:
    rules = game.current.rules
    bets = {"least": chips(rules.min_bet), "most": chips(rules.max_bet)}
    return game.name, f"{game_title(game.name)} · {_('Bets from %(least)s to %(most)s') % bets}"
