from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.text import Truncator

from casino.console.alarms import raised
from casino.console.forms.actions import Action
from casino.console.models import Acknowledgement
from casino.console.queries.event_summaries import of_incident
from casino.console.times import moment_text
from ledger import clock
from ledger.models import Player
from tables.models import Incident

MOST_AT_ONCE = 100
_ALREADY = "One of those alarms was acknowledged after you opened the form. These are still open."


def _label(alarm: Incident) -> str:
    what = ", ".join(filter(None, [moment_text(alarm.at), of_incident(alarm).title, alarm.subject]))
    return f"{what}: {Truncator(alarm.detail).chars(200)}"


class Acknowledge(Action):
    title, button = "Acknowledge alarms", "Acknowledge"
    alarms = forms.ModelMultipleChoiceField(
        raised.unacknowledged(),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"invalid_choice": _ALREADY, "required": "Tick at least one alarm."},
    )

    def __init__(self, data: Any, ticked: list[str]) -> None:
        super().__init__(data, initial={"alarms": ticked})
        listed = raised.unacknowledged()[:MOST_AT_ONCE]
        self.fields["alarms"].widget.choices = [(alarm.pk, _label(alarm)) for alarm in listed]
        self.fields["reason"].label = "Note: what you found, and what was done"
        if not listed:
            self.notice = "No alarm is open."
        elif not ticked:
            self.initial["alarms"] = [alarm.pk for alarm in listed]

    def perform(self, actor: Player, reason: str) -> str:
        now, alarms = clock.now(), self.cleaned_data["alarms"]
        rows = [Acknowledgement(at=now, actor=actor, reason=reason, alarm=each) for each in alarms]
        try:
            with transaction.atomic():
                Acknowledgement.objects.bulk_create(rows)
        except IntegrityError as error:
            raise ValidationError(_ALREADY) from error
        return "Acknowledged. Your note is among the significant events."
