"""A player's statement, on a page and as CSV."""

from collections.abc import Iterator
from datetime import timedelta, timezone

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils.timezone import get_default_timezone
from django.utils.translation import gettext as _
from django.views.decorators.gzip import gzip_page

from casino.accounts.records import statement as lines
from casino.accounts.views import base
from casino.serving.downloads import csv_response, in_chips
from ledger import clock
from ledger.store import LAST_VERSION
from tables.models import Round
from tables.reading.paging import Page


@gzip_page
@base.personal
def statement(request: HttpRequest) -> HttpResponse:
    before = request.GET.get("before") or str(LAST_VERSION)
    if not (before.isdecimal() and len(before) <= 10):
        raise Http404
    page = lines.movements(base.player_of(request).pk, int(before), lines.PAGE)
    rows = list(lines.read(page.rows))
    rounds = {line.round for line in rows if isinstance(line, lines.StatementLine)}
    ended = Round.objects.filter(id__in=rounds - {None}).values_list("id", flat=True)
    context = {"page": Page(rows, page.next), "ended": set(ended)}
    return render(request, "website/statement.html", context)


@base.personal
def download(request: HttpRequest) -> StreamingHttpResponse:
    money = [_("Amount"), _("Balance"), _("Held")]
    header = [_("Time"), _("Entry"), _("Round"), *money, _("Note"), _("Time zone")]
    rows = _rows(base.player_of(request).pk)
    return csv_response("statement.csv", header, rows)


def _rows(player: int) -> Iterator[list[object]]:
    zone = get_default_timezone()
    for line in lines.whole(player):
        time = clock.to_datetime(line.at).astimezone(zone)
        offset = timezone(time.utcoffset() or timedelta())  # It is written as "UTC+01:00".
        if not isinstance(line, lines.StatementLine):
            yield [time, _("This entry is damaged, and cannot be shown."), *[""] * 5, offset]
            continue
        money = map(in_chips, (line.amount, line.event.balance, line.event.held))
        yield [time, line.kind, line.round, *money, line.note, offset]
