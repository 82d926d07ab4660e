"""A player's rounds, their balance over the same days, and what the coach makes of them."""

from typing import Any, NamedTuple

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.gzip import gzip_page

from casino.accounts.records import statement
from casino.accounts.views import base
from casino.website import history_search, strategy_chart
from casino.website.history_form import HistoryForm
from casino.website.rooms.titles import room_title
from ledger import clock, store
from ledger.wallets.stream import wallet_stream
from tables.blackjack.rules import CHIP
from tables.coaching.report import report
from tables.models import Room, Seat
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
    search, before = form.search(), form.cleaned_data["before"]
    try:
        page = history_search.find(player, search, before)
    except BadRequest as error:
        raise Http404 from error
    rooms = _room_titles(page.rows)
    context = {
        "form": form,
        "search": search,
        "filtered": search != history_search.Search(),
        "page": page,
        "rows": [_row(seat, private, rooms) for seat in page.rows],
        "lists_rooms": any(seat.book for seat in page.rows),
        "lists_house": not all(seat.book for seat in page.rows),
        "is_first_page": not before,
    }
    if context["is_first_page"]:
        context["totals"] = history_search.totals(player, search)
        context["chart"] = balance_chart(player, search.start, search.end)
    return render(request, "website/history.html", context)


def _room_titles(seats: list[Seat]) -> dict[str, str]:
    rooms = Room.objects.filter(id__in={seat.book for seat in seats if seat.book})
    hosted = rooms.select_related("host").defer("state")
    return {room.id: room_title(room) for room in hosted}


def _table_title(seat: Seat, private: dict[str, str], rooms: dict[str, str]) -> str:
    if seat.book:
        return rooms.get(seat.book) or _("Private room")
    return private.get(seat.table) or game_title(seat.table)


def _row(seat: Seat, private: dict[str, str], rooms: dict[str, str]) -> dict[str, Any]:
    outcomes = ["voided"] if seat.voided else outcome_names(seat.outcomes)
    return {
        "seat": seat,
        "table": _table_title(seat, private, rooms),
        "outcomes": {name: OUTCOMES[name] for name in outcomes},
    }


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
        context["charts"] = [strategy_chart.with_mistakes(played) for played in found.charts]
    return render(request, "website/coach.html", context)


POINTS = 160
SIZE = 1000  # The drawing's width and height. The page stretches it to fit.
_MOST_STEPS = 5


class BalanceChart(NamedTuple):
    path: str
    ticks: list[int]  # Evenly spaced amounts, from the top of the drawing to its bottom.
    first: tuple[int, int]  # A time and an amount.
    last: tuple[int, int]


def balance_chart(player: int, start: int | None, end: int | None) -> BalanceChart | None:
    """Draws the balance over a period. Held chips are included, or each bet would look lost."""
    stream = wallet_stream(player)
    first = max(1, store.version_at(stream, start or 0))
    span = store.version_at(stream, clock.NEVER if end is None else end - 1) - first
    if span < 1:
        return None
    versions = {first + span * step // (POINTS - 1) for step in range(POINTS)}
    lines = statement.at_versions(player, versions)
    if len(lines) < 2:
        return None
    amounts = [line.event.balance + line.event.held for line in lines]
    ticks = amount_ticks(min(amounts), max(amounts))
    top, bottom = ticks[0], ticks[-1]
    points = [
        f"{SIZE * index // (len(lines) - 1)} {SIZE * (top - amount) // (top - bottom)}"
        for index, amount in enumerate(amounts)
    ]
    began = max(lines[0].at, start or 0)
    return BalanceChart(
        "M" + "L".join(points), ticks, (began, amounts[0]), (lines[-1].at, amounts[-1])
    )


def amount_ticks(low: int, high: int) -> list[int]:
    """Round amounts for the axis, highest first, that enclose `low` and `high`."""
    steps = (digit * 10**power * CHIP for power in range(20) for digit in (1, 2, 5))
    step = next(step for step in steps if high // step - low // step < _MOST_STEPS)
    return [step * count for count in range(high // step + 1, low // step - 1, -1)]
