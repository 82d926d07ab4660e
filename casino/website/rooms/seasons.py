"""A season's table for players, on a page and as CSV."""

from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from casino.accounts.views import base
from casino.serving.downloads import csv_response
from tables.rooms import seasons
from tables.wording.names import shown_name

LINES_ON_A_PAGE = 100
TOURNAMENTS_ON_A_PAGE = 30


def _table(name: str) -> seasons.SeasonTable:
    if (season := seasons.find(name)) is None:
        raise Http404
    return seasons.table_of(season)


@base.personal
@require_safe
def season(request: HttpRequest, name: str) -> HttpResponse:
    table = _table(name)
    context = {
        "table": table,
        "page": Paginator(table.standings, LINES_ON_A_PAGE).get_page(request.GET.get("page")),
        "own": next((line for line in table.standings if line["player"] == request.user.pk), None),
    }
    return render(request, "seasons/season.html", context)


@base.personal
@require_safe
def tournaments(request: HttpRequest, name: str, player: int) -> HttpResponse:
    """The tournaments that one line of the table adds up."""
    table = _table(name)
    if (line := next((each for each in table.standings if each["player"] == player), None)) is None:
        raise Http404
    scored = Exists(seasons.played().filter(room=OuterRef("id"), player=player))
    rooms = seasons.counted(table.season).filter(scored)
    page = Paginator(rooms, TOURNAMENTS_ON_A_PAGE).get_page(request.GET.get("page"))
    results = seasons.results([room.id for room in page])
    own = {result.room: result for result in results if result.player == player}
    rows = [(room, own[room.id]) for room in page]
    context = {"season": table.season, "line": line, "page": page, "rows": rows}
    return render(request, "seasons/tournaments.html", context)


@base.personal
@require_safe
def download(request: HttpRequest, name: str) -> StreamingHttpResponse:
    table = _table(name)
    header = [_("Place"), _("Player"), _("Points"), _("Tournaments")]
    rows = [
        [
            line["place"],
            shown_name(line["player"], line["name"]),
            line["points"],
            line["tournaments"],
        ]
        for line in table.standings
    ]
    return csv_response(f"{table.season}.csv", header, rows)
