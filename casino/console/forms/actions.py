"""The base of operators' actions: a form that asks for a reason, then calls what does the work."""

import json
from contextlib import nullcontext
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from casino.console import changes
from ledger.models import Player
from ledger.wallets.cashier import DeclinedError
from tables.blackjack.refusals import RefusedError

PUBLIC_REASON = "It goes into the table’s stream, where players can read it, for ever."
PRIVATE_REASON = "Kept for ever, with your name and the time. Leave people’s names out of it."


def last_change(stream: str, *types: str) -> dict[str, Any]:
    """What `stored` returns when no field shows the thing changed: its latest event's version."""
    return {"last_change": changes.last_version(stream, *types)}


class Action(forms.Form):
    title = ""
    button = ""
    notice = ""
    grave = False
    template = "action"
    stream = ""  # The one that the action changes, if it has one.
    reason_help = PRIVATE_REASON
    stale_notice = "Someone changed this after you opened the form."
    seen = forms.JSONField(widget=forms.HiddenInput, required=False)
    reason = forms.CharField(max_length=changes.LONGEST_REASON, widget=forms.Textarea({"rows": 2}))

    def __init__(self, data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        self.fields["reason"] = self.fields.pop("reason")  # Moves it to the end of the form.
        self.fields["reason"].help_text = self.reason_help
        stored = self.stored()
        self.initial = {**self.initial, **stored, "seen": stored}

    def stored(self) -> dict[str, Any]:
        """Reads afresh what the action would overwrite, as JSON values that fill its fields."""
        return {}

    def perform(self, actor: Player, reason: str) -> str:
        """Returns a sentence that says what was done, or "" to show the form again."""
        raise NotImplementedError

    def refill(self, **values: object) -> None:
        """Changes what the form holds when it is shown again."""
        self.data = {field.name: field.data for field in self} | values

    def attempt(self, actor: Player) -> str | None:
        """Performs the action if the form is valid. If not done, returns None with errors set."""
        if not self.is_valid():
            return None
        subject = self.stream or self.title
        try:
            with changes.one_at_a_time(subject) if self.initial["seen"] else nullcontext():
                self._refuse_if_stale()
                return self.perform(actor, changes.tidy_reason(self.cleaned_data["reason"]))
        except (RefusedError, DeclinedError, ValidationError) as refusal:
            self.add_error(None, refusal if isinstance(refusal, ValidationError) else str(refusal))
            return None

    def _refuse_if_stale(self) -> None:
        """Puts others' changes into the form, and leaves the rest of what was typed."""
        stored, seen = self.stored(), self.cleaned_data["seen"]
        seen = seen if isinstance(seen, dict) else {}
        if changed := {name: now for name, now in stored.items() if seen.get(name) != now}:
            self.refill(**changed, seen=json.dumps(stored))
            labels = ", ".join(str(field.label) for field in self if field.name in changed)
            shown = f" This now shows their change to: {labels}." if labels else ""
            raise ValidationError(
                f"{self.stale_notice}{shown} Nothing was done. Send it again if it is still due."
            )
