from django.conf import settings
from django.http import HttpResponse
from django.urls import reverse

from casino.accounts.views.base import posted
from casino.console import charts
from casino.console.alarms import raised
from casino.console.forms.alarms import Acknowledge
from casino.console.forms.filters import CrowdFilter
from casino.console.models import Alert
from casino.console.queries import floor, round_lists, significant, totals
from casino.console.queries.event_summaries import names_in, of_incident
from casino.console.site import ConsoleRequest, show
from casino.console.views.acting import act
from casino.proof.runs import last_finished_audit

DAYS_LISTED = 6
ALARMS_LISTED = 5


def dashboard(request: ConsoleRequest) -> HttpResponse:
    form = CrowdFilter(request.GET)
    form.full_clean()  # An invalid choice is ignored, and everyone is counted.
    period = form.period()
    days = totals.every_day(period)
    alarms = {each.pk: of_incident(each) for each in raised.unacknowledged()[:ALARMS_LISTED]}
    unsent = Alert.objects.filter(due_at__gt=0, attempts__gt=1)
    return show(
        request,
        "dashboard",
        "Dashboard",
        form=form,
        now=floor.status(period.players),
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
        alarm_count=raised.unacknowledged().count(),
        unsent_alerts=settings.ALERT_URL and unsent.count(),
        names=names_in(alarms.values()),
    )


def acknowledge(request: ConsoleRequest) -> HttpResponse:
    form = Acknowledge(posted(request), request.GET.getlist("alarm"))
    return act(request, form, reverse("admin:index"))
