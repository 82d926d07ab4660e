"""Operators' actions: a form that asks for a reason, and the one page that shows it."""

import json
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.text import capfirst

from casino.console.site import ConsoleRequest, show
from ledger.models import Player
from ledger.refusals import RefusedError

LONGEST_REASON = 300
PUBLIC_REASON = "It goes into the table’s stream, where players can read it, for ever."
PRIVATE_REASON = "Kept for ever, with your name and the time. Leave people’s names out of it."


def tidy_reason(typed: str) -> str:
    return " ".join(typed.split())


def _sentence(error: RefusedError) -> str:
    """A refusal without the preamble that programs get, since it stands beside the form."""
    cause = error.refusal.cause
    return f"{capfirst(cause.message).removesuffix('.')}." if cause else str(error)


class Action(forms.Form):
    title = ""
    button = ""
    notice = ""
    grave = False
    template = "action"
    reason_help = PRIVATE_REASON
    stale_notice = "Someone changed this after you opened the form."
    seen = forms.JSONField(widget=forms.HiddenInput, required=False)
    reason = forms.CharField(max_length=LONGEST_REASON, widget=forms.Textarea({"rows": 2}))

    def __init__(self, data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        # Putting the reason in again moves it to the end of the form.
        self.fields["reason"] = self.fields.pop("reason")
        self.fields["reason"].help_text = self.reason_help
        shown = self._as_it_stands()
        self.initial = {**self.initial, **shown, "seen": shown}

    def revision(self) -> int | None:
        """Reads afresh the revision of what the action would overwrite, if there is any."""
        return None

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
        """Performs the action. If the form is invalid or refused, sets errors and returns None."""
        if not self.is_valid():
            return None
        try:
            return self.perform(actor, tidy_reason(self.cleaned_data["reason"]))
        except ValidationError as error:
            self.add_error(None, error)
        except RefusedError as error:
            is_stale = error.refusal.code == "stale"
            self.add_error(None, self._show_their_change() if is_stale else _sentence(error))
        return None

    @property
    def revision_seen(self) -> int:
        """The revision that the form was opened at. `perform` passes it on, to be checked."""
        revision = self._seen().get("revision")
        return revision if isinstance(revision, int) else -1

    def _seen(self) -> dict[str, Any]:
        seen = self.cleaned_data["seen"]
        return seen if isinstance(seen, dict) else {}

    def _as_it_stands(self) -> dict[str, Any]:
        # The revision is read first, so a change between the two reads makes the form stale.
        return {"revision": self.revision()} | self.stored()

    def _show_their_change(self) -> str:
        """Fills in what someone else changed meanwhile, and keeps the rest of what was typed."""
        stored, seen = self._as_it_stands(), self._seen()
        changed = {name: now for name, now in stored.items() if seen.get(name) != now}
        self.refill(**changed, seen=json.dumps(stored))
        labels = ", ".join(str(field.label) for field in self if field.name in changed)
        shown = f" This now shows their change to: {labels}." if labels else ""
        return f"{self.stale_notice}{shown} Nothing was done. Send it again if it is still due."


def act(request: ConsoleRequest, form: Action, back: str) -> HttpResponse:
    if done := form.attempt(request.user):
        messages.success(request, done)
        return redirect(back)
    return ask(request, form, back)


def ask(request: ConsoleRequest, form: Action, back: str) -> HttpResponse:
    return show(request, form.template, form.title, form=form, back=back)
