"""Creates a game or changes its rules, in two steps: what it does to the return is shown first."""

from dataclasses import dataclass
from typing import Any

import msgspec
from django import forms
from django.core.exceptions import ValidationError
from msgspec import inspect

from casino.accounts.forms.protection import ChipsField
from casino.console import wording
from casino.console.forms.actions import Action
from ledger.codec import encode
from ledger.models import Player
from tables import models
from tables.blackjack.odds.edge import Odds
from tables.blackjack.rules import CHIP, PRIVATE_SPOTS, Game, Rules
from tables.coaching import stored_odds
from tables.wording.sentences import chips
from tables.writing import operating

_SECTIONS = {
    "Cards": ("decks", "penetration", "hit_soft_17", "peek"),
    "Play": (
        "blackjack_pays", "insurance_stake", "double_on", "double_after_split", "max_hands",
        "surrender",
    ),
    "Bets, in chips": ("min_bet", "max_bet", "spots_per_player"),
    "Clocks": ("bet_seconds", "turn_seconds", "private_turn_seconds", "shuffle_seconds"),
}  # fmt: skip


@dataclass
class Preview:
    changes: list[str]
    before: Odds | None
    after: Odds

    @property
    def points(self) -> float:
        """How far the return to player rises."""
        return round(self.after.return_percent - (self.before or self.after).return_percent, 3)


class _BetField(ChipsField):
    def __init__(self, bounds: inspect.IntType, **options: Any) -> None:
        super().__init__(**options)
        self._allowed = range(bounds.ge or 0, (bounds.le or 0) + 1, CHIP)

    def clean(self, value: Any) -> int | None:
        cents, allowed = super().clean(value) or 0, self._allowed
        if cents not in allowed:
            raise ValidationError(f"Type whole chips, {chips(allowed[0])} to {chips(allowed[-1])}.")
        return cents


def _field(rule: inspect.Field) -> forms.Field:
    """From the rule's own declaration, so that its bounds are stated once."""
    label, kind = wording.RULE_LABELS[rule.name], rule.type
    if isinstance(kind, inspect.LiteralType):
        words = [(value, wording.RULE_WORDS.get(str(value), value)) for value in kind.values]
        return forms.ChoiceField(label=label, choices=words)
    if not isinstance(kind, inspect.IntType):
        return forms.BooleanField(label=label, required=False)
    if rule.name in wording.MONEY_RULES:
        return _BetField(kind, label=label)
    return forms.IntegerField(label=label, min_value=kind.ge, max_value=kind.le)


class GameForm(Action):
    template = "game_form"
    name = forms.CharField(max_length=64, help_text="Letters, digits, - and _. It cannot change.")
    version = forms.IntegerField(widget=forms.HiddenInput)
    previewed = forms.CharField(widget=forms.HiddenInput, required=False)
    preview: Preview | None = None

    def __init__(self, data: Any, game: Game | None) -> None:
        self.game = game
        self.title = f"Change the rules of {game.name}" if game else "Create a game"
        rules = msgspec.structs.asdict(game.rules if game else Rules())
        super().__init__(data, initial=rules | {"version": game.version if game else 0})
        if game:
            del self.fields["name"]
        for rule in inspect.type_info(Rules).fields:  # type: ignore[attr-defined]
            self.fields[rule.name] = _field(rule)

    def sections(self) -> dict[str, list[forms.BoundField]]:
        return {title: [self[key] for key in keys] for title, keys in _SECTIONS.items()}

    def clean(self) -> None:
        least, most = self.cleaned_data.get("min_bet"), self.cleaned_data.get("max_bet")
        if least and most and least > most:
            self.add_error("min_bet", "The minimum bet is above the maximum.")

    def perform(self, actor: Player, reason: str) -> str:
        data, game = self.cleaned_data, self.game
        name = game.name if game else operating.tidy_name(data["name"])
        rules = Rules(**{key: data[key] for key in wording.RULE_LABELS})
        rules.require_room_for(PRIVATE_SPOTS)
        if not game and models.Game.objects.filter(name=name).exists():
            raise ValidationError("A game of that name exists already.")
        if game and game.version != data["version"]:
            raise ValidationError("Someone changed these rules meanwhile. Open the form afresh.")
        if game and rules == game.rules:
            raise ValidationError("Those are the rules already.")
        if data["previewed"] != (mark := encode(rules).decode()):
            self.preview = _preview(game, rules)
            self.refill(previewed=mark)
            return ""
        saved = operating.save_game(name, rules, actor.pk, reason)
        return (
            f"Version {saved.version} of {name} is saved. Tables take it up at their next opening."
        )


def _preview(game: Game | None, rules: Rules) -> Preview:
    if game is None:
        return Preview([], None, stored_odds.work_out(rules))
    changes = wording.rule_changes(game.rules, rules)
    return Preview(changes, stored_odds.work_out(game.rules), stored_odds.work_out(rules))
