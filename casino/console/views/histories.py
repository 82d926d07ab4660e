"""A player's whole statement, and a table's shoes. Neither is a list of one model's rows."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from casino.console.access import looks
from casino.console.forms.filters import Filter
from casino.console.queries import shoes, stored, wallets
from casino.console.site import ConsoleRequest, show
from casino.console.views.damage import page_or_stored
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
    page = shoes.shoes_of(id, form.cleaned_data["before"]) if form.is_valid() else None
    return show(request, "shoes", f"Shoes at {id}", row=row, page=page)
