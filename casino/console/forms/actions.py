"""The base of operators' actions: a form that asks for a reason, then calls what does the work."""

from copy import copy
from typing import Any, cast

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from ledger.models import Player
from ledger.wallets.cashier import DeclinedError
from tables.blackjack.refusals import RefusedError

PUBLIC_REASON = "It goes into the table’s stream, where players can read it, for ever."
PRIVATE_REASON = "Kept for ever, with your name and the time. Leave people’s names out of it."


class Action(forms.Form):
    title = ""
    button = ""
    notice = ""
    grave = False
    template = "action"
    reason_help = PRIVATE_REASON
    reason = forms.CharField(max_length=300, widget=forms.Textarea({"rows": 2}))

    def __init__(self, data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        self.fields["reason"] = self.fields.pop("reason")  # Moves it to the end of the form.
        self.fields["reason"].help_text = self.reason_help

    def perform(self, actor: Player, reason: str) -> str:
        """Returns a sentence that says what was done, or "" to show the form again."""
        raise NotImplementedError

    def refill(self, **values: object) -> None:
        """Changes what the form holds when it is shown again."""
        self.data = data = copy(cast(QueryDict, self.data))
        for name, value in values.items():
            data[name] = str(value)

    def attempt(self, actor: Player) -> str | None:
        """Performs the action if the form is valid. If not done, returns None with errors set."""
        if not self.is_valid():
            return None
        try:
            return self.perform(actor, " ".join(self.cleaned_data["reason"].split()))
        except (RefusedError, DeclinedError, ValidationError) as refusal:
            self.add_error(None, refusal if isinstance(refusal, ValidationError) else str(refusal))
            return None
