from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from casino.console.forms.filters import CrowdFilter, Filter, MomentFilter
from casino.console.forms.players import Adjust, SetLimits, Suspend
from casino.console.queries import round_lists, significant, totals, wallets
from casino.console.queries.event_summaries import names_in
from casino.console.queries.limits import limit_rows
from casino.console.site import ConsoleRequest, show
from casino.console.views.acting import act, sent
from ledger import clock
from ledger.models import Player
from ledger.wallets.stream import read_wallet_state, wallet_stream

RECENT = 10


def listing(request: ConsoleRequest) -> HttpResponse:
    form, page = CrowdFilter(request.GET), None
    if form.is_valid():
        page = wallets.wallets(form.period().players, form.cleaned_data["before"])
    return show(request, "players", "Players and wallets", form=form, page=page)


def one(request: ConsoleRequest, id: int) -> HttpResponse:
    player, wallet_state, now = get_object_or_404(Player, id=id), read_wallet_state(id), clock.now()
    form = MomentFilter(request.GET)
    moment = form.cleaned_data["at"] if form.is_valid() else None
    actions = significant.latest_actions_on(wallet_stream(id))
    return show(
        request,
        "player",
        f"Player {player}",
        player=player,
        wallet_state=wallet_state,
        on_break=wallet_state.terms.break_until > now,
        limits=limit_rows(wallet_state.terms, now),
        lifetime=totals.lifetime(id),
        form=form,
        moment=moment,
        then=None if moment is None else wallets.last_movement(id, moment),
        rounds=round_lists.find(round_lists.Criteria(player), size=RECENT).rows,
        movements=wallets.movement_page(id, size=RECENT).rows,
        summaries=actions,
        names=names_in(actions),
    )


def statement(request: ConsoleRequest, id: int) -> HttpResponse:
    player, form = get_object_or_404(Player, id=id), Filter(request.GET)
    page = wallets.movement_page(id, form.cleaned_data["before"]) if form.is_valid() else None
    return show(request, "player_statement", f"Statement of {player}", player=player, page=page)


def adjust(request: ConsoleRequest, id: int) -> HttpResponse:
    form = Adjust(sent(request), get_object_or_404(Player, id=id), request.GET.get("round", ""))
    return act(request, form, reverse("admin:player", args=[id]))


def suspend(request: ConsoleRequest, id: int, suspended: bool) -> HttpResponse:
    form = Suspend(sent(request), get_object_or_404(Player, id=id), suspended)
    return act(request, form, reverse("admin:player", args=[id]))


def limits(request: ConsoleRequest, id: int) -> HttpResponse:
    form = SetLimits(sent(request), get_object_or_404(Player, id=id))
    return act(request, form, reverse("admin:player", args=[id]))
