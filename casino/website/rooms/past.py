"""The rooms that a player has been in, and the rounds of one room."""

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from casino.accounts.views import base
from casino.website.rooms.entering import turn_away
from casino.website.rooms.titles import room_title
from ledger.models import Player
from ledger.refusals import RefusedError
from tables import models
from tables.reading.paging import Page, take
from tables.rooms.visiting import look_at_room

ROOMS_ON_A_PAGE = 30
ROUNDS_ON_A_PAGE = 50


def open_rooms(player: int) -> list[models.Member]:
    """The player's places in rooms that have not ended, newest first."""
    return list(_places(player).filter(presence="present", room__ended_at=None)[:ROOMS_ON_A_PAGE])


def ended_rooms(player: int, size: int, before: int | None = None) -> Page[models.Member]:
    """Leaves out rooms in which the player never had a seat."""
    places = _places(player).exclude(room__ended_at=None).exclude(table=None)
    if before is not None:
        places = places.filter(joined_at__lt=before)
    return take(places, size, lambda place: place.joined_at)


def _places(player: int) -> QuerySet[models.Member]:
    places = models.Member.objects.filter(player=player).exclude(presence="removed")
    return places.select_related("room__host").defer("room__state").order_by("-joined_at")


@require_safe
@base.personal
def rooms(request: HttpRequest) -> HttpResponse:
    page = ended_rooms(base.player_of(request).pk, ROOMS_ON_A_PAGE, _number(request, "before"))
    return render(request, "rooms/past.html", {"page": page})


@require_safe
@never_cache
def rounds(request: HttpRequest, room: str) -> HttpResponse:
    """One table's rounds in the order of play. The viewer's own table is shown first."""
    try:
        view, _ = look_at_room(room.lower(), request, request.user.pk)
    except RefusedError as error:
        return turn_away(request, error.refusal)
    tables = [each["id"] for each in view["tables"]]
    table = request.GET.get("table") or view["table"] or next(iter(tables), None)
    if table and table not in tables:
        raise Http404
    later = models.Round.objects.filter(table=table, number__gt=_number(request, "after") or 0)
    page = take(later.order_by("number"), ROUNDS_ON_A_PAGE, lambda row: row.number)
    numbers = [row.number for row in page.rows]
    own = models.Seat.objects.filter(table=table, number__in=numbers, player=request.user.pk)
    seats = {seat.number: seat for seat in own}
    context = {
        "room": view,
        "title": room_title(Player.objects.get(pk=view["host"]), view["rounds"]),
        "table": table,
        "rows": [(row, seats.get(row.number)) for row in page.rows],
        "next": page.next,
    }
    return render(request, "rooms/rounds.html", context)


def _number(request: HttpRequest, name: str) -> int | None:
    typed = request.GET.get(name, "")
    if typed and not (typed.isdecimal() and len(typed) < 19):
        raise Http404
    return int(typed) if typed else None
