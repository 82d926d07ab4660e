"""The form that filters a player's history."""

from datetime import date, timedelta
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from casino.website.history_search import Search
from ledger import clock
from tables import models
from tables.reading import lobby
from tables.wording.names import OUTCOMES, game_title


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")

    def validate(self, value: date | None) -> None:
        if value and not 1970 <= value.year <= 9000:
            raise ValidationError(self.error_messages["invalid"])


class HistoryForm(forms.Form):
    first_day = DayField(label=_("From"), required=False)
    last_day = DayField(label=_("To"), required=False)
    table = forms.SlugField(label=_("Table"), required=False, max_length=64, widget=forms.Select)
    outcome = forms.ChoiceField(
        label=_("Outcome"),
        required=False,
        choices=[("", _("Any outcome")), *OUTCOMES.items()],
    )
    before = forms.CharField(required=False, max_length=120, widget=forms.HiddenInput)

    def __init__(self, private_tables: dict[str, str], data: Any) -> None:
        super().__init__(data)
        shared = models.Table.objects.shared().order_by("id")[: lobby.PAGE]
        tables = private_tables | {id: game_title(id) for id in shared.values_list("id", flat=True)}
        if asked := data.get("table"):
            tables.setdefault(asked, asked)
        self.fields["table"].widget.choices = [("", _("Any table")), *tables.items()]

    def clean(self) -> None:
        first, last = self.cleaned_data.get("first_day"), self.cleaned_data.get("last_day")
        if first and last and last < first:
            self.add_error("last_day", _("The last day comes before the first."))

    def search(self) -> Search:
        typed = self.cleaned_data
        first, last = typed["first_day"], typed["last_day"]
        return Search(
            start=clock.midnight(first) if first else None,
            end=clock.midnight(last + timedelta(days=1)) if last else None,
            table=typed["table"].lower(),
            outcome=typed["outcome"],
        )
