"""A player's rounds, with their balance over the same days."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.gzip import gzip_page

from casino.accounts.views import base
from casino.website import balance_chart, history_search
from casino.website.history_form import HistoryForm
from tables.blackjack.refusals import RefusedError
from tables.coaching import reviews
from tables.models import Round, Seat
from tables.reading.history import outcome_names
from tables.wording.names import OUTCOMES, game_title, private_tables


@gzip_page
@base.personal
def history(request: HttpRequest) -> HttpResponse:
    player = base.player_of(request).pk
    private = private_tables(player)
    form = HistoryForm(private, request.GET)
    if not form.is_valid():
        return render(request, "website/history.html", {"form": form}, status=400)
    search, typed = form.search(), form.cleaned_data
    try:
        page = history_search.find(player, search, typed["before"], typed["earlier"])
    except RefusedError as error:
        raise Http404 from error
    context = {
        "form": form,
        "search": search,
        "filtered": search != history_search.Search(),
        "page": page,
        "rows": [_row(seat, private) for seat in page.rows],
        "is_first_page": not (typed["before"] or typed["earlier"]),
    }
    if context["is_first_page"]:
        context["totals"] = history_search.totals(player, search)
        context["chart"] = balance_chart.draw(player, search.start, search.end)
    return render(request, "website/history.html", context)


@base.personal
def coach(request: HttpRequest) -> HttpResponse:
    """The history page fetches this part separately, because a first review may take a second."""
    report = reviews.report(base.player_of(request).pk)
    context: dict[str, Any] = {"report": report}
    if report:
        parts = {
            _("Luck"): report.luck,
            _("Your mistakes"): -report.mistakes_cost,
            _("The house edge"): -report.house_edge,
        }
        largest = max(1, *map(abs, parts.values()))
        # The third value is the bar's length, as a percentage of the longest.
        context["parts"] = [
            (name, cents, 100 * abs(cents) // largest) for name, cents in parts.items()
        ]
        ended = Round.objects.in_bulk([round_id for round_id, _choice in report.costliest])
        # The second value is the step of the replay at which the decision was made.
        context["mistakes"] = [
            (round_id, choice.version - ended[round_id].first_version, choice)
            for round_id, choice in report.costliest
        ]
        if report.decisions:
            # Rounded down, so that 100% means no mistake at all.
            context["accuracy"] = 100 * report.best_moves // report.decisions
    return render(request, "website/coach.html", context)


def _row(seat: Seat, private: dict[str, str]) -> dict[str, Any]:
    outcomes = ["voided"] if seat.voided else outcome_names(seat.outcomes)
    return {
        "seat": seat,
        "table": private.get(seat.table) or game_title(seat.table),
        "outcomes": {name: OUTCOMES[name] for name in outcomes},
    }
