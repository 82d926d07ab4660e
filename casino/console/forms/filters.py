"""The forms that filter lists and reports. Every field may be left empty."""

from datetime import date, timedelta

from django import forms
from django.core.exceptions import ValidationError

from casino.console.forms.fields import MomentField
from casino.console.queries import significant
from casino.console.queries.totals import Period
from casino.website.history_form import DayField
from ledger.clock import today
from tables.reading import lobby

USUAL_DAYS = 14
CROWDS = [("", "People and bots"), ("people", "People only"), ("bots", "Bots only")]


def game_choices() -> list[tuple[str, str]]:
    return [(game.name, game.name) for game in lobby.games()]


def require_in_order(since: int | None, until: int | None) -> None:
    if since is not None and until is not None and since > until:
        raise ValidationError("The period ends before it begins.")


class Filter(forms.Form):
    before = forms.CharField(required=False, max_length=200, widget=forms.HiddenInput)


class CrowdFilter(Filter):
    crowd = forms.ChoiceField(label="Players", choices=CROWDS, required=False)

    def period(self) -> Period:
        """The last two weeks, unless the form says otherwise."""
        last = self.cleaned_data.get("last") or today()
        first = self.cleaned_data.get("first") or last - timedelta(USUAL_DAYS - 1)
        return Period(first, last, self.cleaned_data.get("crowd") or "all")


class PeriodFilter(CrowdFilter):
    first = DayField(label="From", required=False)
    last = DayField(label="To", required=False)
    field_order = ["first", "last"]

    def clean(self) -> None:
        period = self.period()
        if period.first > period.last:
            raise ValidationError("The period ends before it begins.")
        if not self.errors:  # Fill in the default days, so that the form shows the period in use.
            self.data = {"first": period.first, "last": period.last, "crowd": self["crowd"].data}

    @staticmethod
    def presets() -> dict[str, tuple[date, date]]:
        day = today()
        yesterday, month_end = day - timedelta(1), day - timedelta(day.day)
        return {
            "Today": (day, day),
            "Yesterday": (yesterday, yesterday),
            "This month": (day.replace(day=1), day),
            "Last month": (month_end.replace(day=1), month_end),
            "This year": (day.replace(month=1, day=1), day),
        }


class SignificantFilter(Filter):
    kind = forms.ChoiceField(
        choices=[
            ("", "Everything but transfers"),
            *[(k, label) for k, (label, _) in significant.KINDS.items()],
        ],
        required=False,
    )
    since = MomentField(label="From")
    until = MomentField(label="To", through=True)

    def clean(self) -> None:
        require_in_order(self.cleaned_data.get("since"), self.cleaned_data.get("until"))


class EventFilter(Filter):
    stream = forms.CharField(required=False, max_length=64)
    type = forms.CharField(required=False, max_length=64)


class MomentFilter(Filter):
    at = MomentField(label="Moment", through=True)


class SearchFilter(Filter):
    q = forms.CharField(required=False, max_length=300)
