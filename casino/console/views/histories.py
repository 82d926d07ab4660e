"""Lists that are not one model's rows: a statement, shoes, and significant or raw events."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from casino.console.access import looks
from casino.console.forms.filters import EventFilter, Filter, SignificantFilter
from casino.console.queries import floor, significant, stored, wallets
from casino.console.site import ConsoleRequest, show
from casino.console.views.errors import page_or_stored
from ledger.models import Player
from tables.models import Table


def statement(request: ConsoleRequest, id: int) -> HttpResponse:
    player, form = get_object_or_404(Player, id=id), Filter(request.GET)
    looks.record(request.user, looks.What.STATEMENT, [player.pk])
    before, title = form.cleaned_data["before"] if form.is_valid() else "", f"Statement of {player}"

    def lines() -> HttpResponse:
        page = wallets.movement_page(id, before) if form.is_valid() else None
        return show(request, "player_statement", title, player=player, page=page)

    return page_or_stored(request, title, lines, lambda: stored.of_player(str(id), before))


def shoe_list(request: ConsoleRequest, id: str) -> HttpResponse:
    row, form = get_object_or_404(Table, id=id), Filter(request.GET)
    page = floor.shoes_of(id, form.cleaned_data["before"]) if form.is_valid() else None
    return show(request, "shoes", f"Shoes at {id}", row=row, page=page)


def significant_events(request: ConsoleRequest) -> HttpResponse:
    form, page = SignificantFilter(request.GET), None
    if form.is_valid():
        given = {name: value for name, value in form.cleaned_data.items() if value is not None}
        page = significant.newest_events(**given)
    return show(request, "significant", "Significant events", form=form, page=page)


def events(request: ConsoleRequest) -> HttpResponse:
    query = request.GET.copy()
    query["stream"] = query.get("stream", "").strip().lower() or stored.latest_stream()
    form, page = EventFilter(query), None
    if form.is_valid():
        data = form.cleaned_data
        page = stored.events_of(data["stream"], data["before"], data["type"].lower())
        if page.rows:
            looks.at_stream(request.user, data["stream"])
    return show(request, "events", "Ledger", form=form, page=page, streams=stored.main_streams())
