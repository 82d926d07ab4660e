"""Making the house's tournaments, and giving them a host's orders."""

from typing import Any

from django import forms

from casino.accounts.forms.protection import ChipsField
from casino.console.forms.actions import Action
from casino.console.forms.fields import MomentField
from casino.console.forms.filters import game_choices
from casino.console.queries.search import names_of
from ledger.models import Player
from tables import models
from tables.blackjack.rules import CHIP
from tables.rooms import house
from tables.rooms.state import MOST_ROUNDS, usual_min_bet
from tables.rooms.stream import decode_room
from tables.wording.names import player_name
from tables.writing.operating import game_named


class MakeTournament(Action):
    title, button = "Make a tournament", "Make the tournament"
    called = forms.CharField(
        label="Title",
        max_length=house.LONGEST_TITLE,
        help_text="Players see it. It is kept for ever, so leave people’s names out of it.",
    )
    starts_at = MomentField("Starts", required=True)
    starts_at.widget.attrs["step"] = 60
    weekly = forms.BooleanField(label="Every week, at the same local time", required=False)
    listed = forms.BooleanField(label="List it in the lobby", required=False, initial=True)
    game = forms.ChoiceField(choices=game_choices)
    chips = ChipsField(label="Starting stack", initial=1000 * CHIP)
    rounds = forms.IntegerField(initial=10, min_value=1, max_value=MOST_ROUNDS)
    min_bet = ChipsField(
        label="Minimum bet", required=False, help_text="If empty, a twentieth of the stack."
    )
    season = forms.CharField(
        required=False,
        max_length=house.LONGEST_TITLE,
        help_text="Optional. Tournaments that name the same season are added up.",
    )

    def perform(self, actor: Player, reason: str) -> str:
        """Returns the room's id."""
        typed = self.cleaned_data
        rules = game_named(typed["game"]).current.rules
        return house.make(
            typed["called"], typed["game"], typed["chips"], typed["rounds"], typed["starts_at"],
            min_bet=typed["min_bet"] or usual_min_bet(typed["chips"], rules),
            season=typed["season"], listed=typed["listed"], weekly=typed["weekly"],
            unless_alike=True, actor=actor.pk, reason=reason,
        )  # fmt: skip


# Each order's button, its notice, and what is said once it is done.
_WORDS: dict[house.Order, tuple[str, str, str]] = {
    "start": ("Start now", "No one can join after the start.", "The tournament has started."),
    "pause": ("Pause", "A round that has been dealt is played out.", "The tournament is paused."),
    "resume": ("Resume", "", "The tournament goes on."),
    "remove": (
        "Remove a member",
        "They lose their seat and their stack, and its present link no longer lets them in.",
        "They are no longer in the tournament.",
    ),
    "renew": (
        "Renew the links",
        "The invitation and the watching link stop working, for later weeks too. Members stay.",
        "The links are new.",
    ),
    "stop_repeating": (
        "Stop repeating",
        "This week’s tournament stays, and is the last. Close it to call it off too.",
        "No week follows this one.",
    ),
}


class GiveOrder(Action):
    def __init__(self, data: Any, room: models.Room, order: house.Order) -> None:
        self.room, self.order = room, order
        self.button, self.notice, self.done = _WORDS[order]
        self.title = f"{self.button}: {room.title or room.id}"
        super().__init__(data)
        if order == "remove":
            present = decode_room(room.state).present
            names = names_of(present)
            choices = [("", "Choose…"), *[(each, player_name(each, names)) for each in present]]
            self.fields["member"] = forms.TypedChoiceField(choices=choices, coerce=int)
            self.order_fields(["member"])

    def perform(self, actor: Player, reason: str) -> str:
        house.order(self.room.id, self.order, actor.pk, reason, self.cleaned_data.get("member"))
        return self.done
