"""A player's rounds, with their balance over the same days."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from casino.accounts import wording
from casino.accounts.forms.history import HistoryForm
from casino.accounts.records import balance_chart, rounds
from casino.accounts.views import base
from tables.blackjack.refusals import RefusedError
from tables.history import outcome_names
from tables.models import Seat


@base.personal
def history(request: HttpRequest) -> HttpResponse:
    player = base.player_of(request).pk
    private = wording.private_tables(player)
    form = HistoryForm(private, request.GET)
    if not form.is_valid():
        return render(request, "accounts/history.html", {"form": form}, status=400)
    search, typed = form.search(), form.cleaned_data
    try:
        page = rounds.find(player, search, typed["before"], typed["earlier"])
    except RefusedError as error:
        raise Http404 from error
    context = {
        "form": form,
        "search": search,
        "filtered": search != rounds.Search(),
        "page": page,
        "rows": [_row(seat, private) for seat in page.seats],
        "is_first_page": not (typed["before"] or typed["earlier"]),
    }
    if context["is_first_page"]:
        context["totals"] = rounds.totals(player, search)
        context["chart"] = balance_chart.draw(player, search.start, search.end)
    return render(request, "accounts/history.html", context | {"days": rounds.DAYS_SUMMED})


def _row(seat: Seat, private: dict[str, str]) -> dict[str, Any]:
    outcomes = ["voided"] if seat.voided else outcome_names(seat.outcomes)
    return {
        "seat": seat,
        "table": private.get(seat.table) or wording.title(seat.table),
        "outcomes": {name: wording.OUTCOMES[name] for name in outcomes},
    }
