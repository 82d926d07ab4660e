from django.http import HttpResponse

from casino.console import charts
from casino.console.forms.filters import CrowdFilter
from casino.console.queries import floor, round_lists, significant, totals
from casino.console.queries.event_summaries import names_in
from casino.console.site import ConsoleRequest, show
from casino.proof.runs import last_finished_audit

DAYS_LISTED = 6


def dashboard(request: ConsoleRequest) -> HttpResponse:
    form = CrowdFilter(request.GET)
    form.full_clean()  # An invalid choice is ignored, and everyone is counted.
    period = form.period()
    days = totals.every_day(period)
    latest = significant.newest_events(size=5).rows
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
        summaries=latest,
        names=names_in(latest),
    )
