"""The console's first page, the form that acknowledges alarms, and the search box's results."""

from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.text import Truncator

from casino.accounts.views.base import posted
from casino.console import charts
from casino.console.alarms import unacknowledged
from casino.console.forms.actions import Action, act
from casino.console.forms.filters import CrowdFilter, SearchFilter
from casino.console.models import Alert, LogEntry
from casino.console.queries import floor, round_lists, significant, totals
from casino.console.queries.event_summaries import names_in, of_incident
from casino.console.queries.search import SHOWN, last_word, search, stops_short
from casino.console.site import ConsoleRequest, empty_pages, show
from casino.console.times import moment_text
from casino.models import BACKUP_STALE_AFTER, LastRun
from casino.proof.runs import last_finished_audit
from ledger import clock, keys
from ledger.models import Player
from tables.models import Incident
from tables.reading import lobby
from tables.writing import heartbeat

MOST_AT_ONCE = 100
_ALREADY = "One of those alarms was acknowledged after you opened the form. These are still open."


def _label(alarm: Incident) -> str:
    what = ", ".join(filter(None, [moment_text(alarm.at), of_incident(alarm).title, alarm.subject]))
    return f"{what}: {Truncator(alarm.detail).chars(200)}"


class Acknowledge(Action):
    title, button = "Acknowledge alarms", "Acknowledge"
    alarms = forms.ModelMultipleChoiceField(
        unacknowledged(),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"invalid_choice": _ALREADY, "required": "Tick at least one alarm."},
    )

    def __init__(self, data: Any, ticked: list[str]) -> None:
        super().__init__(data, initial={"alarms": ticked})
        listed = unacknowledged()[:MOST_AT_ONCE]
        self.fields["alarms"].widget.choices = [(alarm.pk, _label(alarm)) for alarm in listed]
        self.fields["reason"].label = "Note: what you found, and what was done"
        if not listed:
            self.notice = "No alarm is open."
        elif not ticked:
            self.initial["alarms"] = [alarm.pk for alarm in listed]

    def perform(self, actor: Player, reason: str) -> str:
        kind, alarms = LogEntry.Kind.ALARM_ACKNOWLEDGED, self.cleaned_data["alarms"]
        rows = [LogEntry(kind=kind, actor=actor, reason=reason, alarm=each) for each in alarms]
        try:
            with transaction.atomic():
                LogEntry.objects.bulk_create(rows)
        except IntegrityError as error:
            raise ValidationError(_ALREADY) from error
        return "Acknowledged. Your note is among the significant events."


DAYS_LISTED = 6
ALARMS_LISTED = 5


def dashboard(request: ConsoleRequest) -> HttpResponse:
    form = CrowdFilter(request.GET)
    form.full_clean()  # An invalid choice is ignored, and everyone is counted.
    period = form.period()
    days = totals.every_day(period)
    alarms = {each.pk: of_incident(each) for each in unacknowledged()[:ALARMS_LISTED]}
    unsent = Alert.objects.filter(due_at__gt=0, attempts__gt=1)
    return show(
        request,
        "dashboard",
        "Dashboard",
        form=form,
        now=floor.status(period.players),
        clocks_are_running=heartbeat.clocks_are_running(),
        damaged_games=lobby.damaged_games(),
        empty_pages=empty_pages(request),
        set_aside=floor.set_aside(),
        today=days[period.last],
        total=sum(days.values(), totals.Figures()),
        days=list(reversed(days.items()))[:DAYS_LISTED],
        chart=charts.by_day(days),
        wins=round_lists.largest_wins(period.crowd),
        wins_searched=round_lists.WINS_SEARCHED,
        audit=last_finished_audit(),
        summaries=significant.newest_events(size=5).rows,
        alarms=alarms,
        alarm_count=unacknowledged().count(),
        unsent_alerts=settings.ALERT_URL and unsent.count(),
        alert_problem=unsent.exclude(problem="").values_list("problem", flat=True).last(),
        names=names_in(alarms.values()),
        **_upkeep(),
    )


def _upkeep() -> dict[str, Any]:
    backup = LastRun.latest_of(LastRun.Job.BACKUP, LastRun.Job.BACKUP_COMMAND)
    saved = LastRun.objects.filter(job=LastRun.Job.SAVE_KEYS_COMMAND).first()
    return {
        "backup_at": backup and clock.to_datetime(backup),
        "backup_is_stale": clock.has_passed(BACKUP_STALE_AFTER, backup or 0, clock.now()),
        "backups_are_daily": bool(settings.BACKUP_DIR),
        "keys_were_saved": saved is not None,
        "saved_keys_are_current": saved and saved.detail == keys.digest_of_all(settings.DATA_DIR),
    }


def acknowledge(request: ConsoleRequest) -> HttpResponse:
    form = Acknowledge(posted(request), request.GET.getlist("alarm"))
    return act(request, form, reverse("admin:index"))


def results(request: ConsoleRequest) -> HttpResponse:
    """Goes straight to the page when only one thing can be meant."""
    form = SearchFilter(request.GET)
    typed = last_word(form.cleaned_data["q"]) if form.is_valid() else ""
    matches = search(typed)
    more = len(matches) > SHOWN or stops_short(typed)
    if len(matches) == 1 and not more:
        return redirect(matches[0].address)
    shown = {"form": form, "typed": typed, "matches": matches[:SHOWN], "more": more}
    return show(request, "search", "Search", status=200, are_more=len(matches) > SHOWN, **shown)
