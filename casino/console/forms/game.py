"""Creates a game or changes its rules. The effect on the return is shown before it is saved."""

from dataclasses import dataclass
from typing import Any

import msgspec
from django import forms
from django.core.exceptions import ValidationError

from casino.accounts.forms.protection import ChipsField
from casino.console.forms.actions import Action
from ledger.codec import encode
from ledger.models import Player
from tables import models
from tables.blackjack.odds.edge import Odds
from tables.blackjack.rules import NEW_GAME, PRIVATE_SPOTS, Game, Rules
from tables.coaching import stored_odds
from tables.wording.amounts import chips
from tables.wording.rule_words import RULES
from tables.wording.rules import console_changes, console_value, possible_values
from tables.writing import operating


@dataclass
class Preview:
    changes: list[str]
    before: Odds | None
    after: Odds

    @property
    def points(self) -> float:
        """How many percentage points the change adds to the return to player."""
        return round(self.after.return_percent - (self.before or self.after).return_percent, 3)


class _BetField(ChipsField):
    def __init__(self, allowed: range, **options: Any) -> None:
        super().__init__(**options)
        self._allowed = allowed

    def clean(self, value: Any) -> int | None:
        cents, allowed = super().clean(value) or 0, self._allowed
        if cents not in allowed:
            raise ValidationError(f"Type whole chips, {chips(allowed[0])} to {chips(allowed[-1])}.")
        return cents


def _field(name: str) -> forms.Field:
    """The field's kind and bounds come from the rule's declaration in `Rules`."""
    label, values = RULES[name].label, possible_values(name)
    if values == (False, True):
        return forms.BooleanField(label=label, required=False)
    if not isinstance(values, range):
        choices = [(value, console_value(name, value)) for value in values]
        return forms.ChoiceField(label=label, choices=choices)
    if RULES[name].unit == "chips":
        return _BetField(values, label=label)
    return forms.IntegerField(label=label, min_value=values[0], max_value=values[-1])


class GameForm(Action):
    template = "game_form"
    name = forms.CharField(max_length=64, help_text="Letters, digits, - and _. It cannot change.")
    previewed = forms.CharField(widget=forms.HiddenInput, required=False)
    preview: Preview | None = None

    def __init__(self, data: Any, row: models.Game | None) -> None:
        self.game = game = row.current if row else None
        self.title = f"Change the rules of {game.name}" if game else "Create a game"
        super().__init__(data, initial=msgspec.structs.asdict(NEW_GAME))
        if game:
            del self.fields["name"]
        self.fields.update({name: _field(name) for name in RULES})

    def revision(self) -> int:
        return operating.game_named(self.game.name).version if self.game else 0

    def stored(self) -> dict[str, Any]:
        game = self.game and operating.game_named(self.game.name).current
        return msgspec.structs.asdict(game.rules) if game else {}

    def sections(self) -> dict[str, list[forms.BoundField]]:
        sections: dict[str, list[forms.BoundField]] = {}
        for name, rule in RULES.items():
            sections.setdefault(rule.section, []).append(self[name])
        return sections

    def clean(self) -> None:
        least, most = self.cleaned_data.get("min_bet"), self.cleaned_data.get("max_bet")
        if least and most and least > most:
            self.add_error("min_bet", "The minimum bet is above the maximum.")

    def perform(self, actor: Player, reason: str) -> str:
        data, game = self.cleaned_data, self.game
        name = game.name if game else operating.tidy_name(data["name"])
        rules = Rules(**{key: data[key] for key in RULES})
        rules.require_room_for(PRIVATE_SPOTS)
        if not game and models.Game.objects.filter(name=name).exists():
            raise ValidationError("A game of that name exists already.")
        mark, seen = encode(rules).decode(), self.revision_seen if game else 0
        # Rules that are stale or unchanged get no preview, since saving them is refused.
        will_save = game is None or (seen == game.version and rules != game.rules)
        if will_save and data["previewed"] != mark:
            self.preview = _preview(game, rules)
            self.refill(previewed=mark)
            return ""
        saved = operating.save_game(name, rules, actor.pk, reason, seen)
        return (
            f"Version {saved.version} of {name} is saved. Tables take it up at their next opening."
        )


def _preview(game: Game | None, rules: Rules) -> Preview:
    if game is None:
        return Preview([], None, stored_odds.get_or_calculate(rules))
    before, after = map(stored_odds.get_or_calculate, (game.rules, rules))
    return Preview(console_changes(game.rules, rules), before, after)
