"""Your play: the part of the history page that the coach writes."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.gzip import gzip_page

from casino.accounts.views import base
from casino.website import mistake_chart
from tables.coaching.report import report


@gzip_page
@base.personal
def your_play(request: HttpRequest) -> HttpResponse:
    """The history page fetches this separately, because a first review may take a second."""
    found = report(base.player_of(request).pk)
    context: dict[str, Any] = {"report": found}
    if found:
        parts = {
            _("Luck"): found.luck,
            _("Your mistakes"): -found.mistakes_cost,
            _("The house edge"): -found.house_edge,
        }
        largest = max(1, *map(abs, parts.values()))
        # The third value is the bar's length, as a percentage of the longest.
        context["parts"] = [
            (name, cents, 100 * abs(cents) // largest) for name, cents in parts.items()
        ]
        context["charts"] = [mistake_chart.laid_out(played) for played in found.charts]
    return render(request, "website/coach.html", context)
