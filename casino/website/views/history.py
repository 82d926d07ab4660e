"""A player's rounds, with their balance over the same days."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.gzip import gzip_page

from casino.accounts.views import base
from casino.website import balance_chart, history_search
from casino.website.history_form import HistoryForm
from ledger.refusals import RefusedError
from tables.models import Seat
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
        "lists_rooms": any(seat.book for seat in page.rows),
        "lists_house": not all(seat.book for seat in page.rows),
        "is_first_page": not (typed["before"] or typed["earlier"]),
    }
    if context["is_first_page"]:
        context["totals"] = history_search.totals(player, search)
        context["chart"] = balance_chart.draw(player, search.start, search.end)
    return render(request, "website/history.html", context)


def _table_title(seat: Seat, private: dict[str, str]) -> str:
    if seat.book:
        return _("Room %(room)s") % {"room": seat.book}
    return private.get(seat.table) or game_title(seat.table)


def _row(seat: Seat, private: dict[str, str]) -> dict[str, Any]:
    outcomes = ["voided"] if seat.voided else outcome_names(seat.outcomes)
    return {
        "seat": seat,
        "table": _table_title(seat, private),
        "outcomes": {name: OUTCOMES[name] for name in outcomes},
    }
