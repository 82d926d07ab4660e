"""A room's own page, the list of its rounds, and the list of a player's past rooms."""

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from casino.accounts.views import base
from casino.website.rooms.forms import is_nameless
from casino.website.rooms.titles import title_of
from ledger.refusals import RefusedError
from tables import models
from tables.pages import rendering
from tables.pages.turning_away import shut_out
from tables.reading import access, room_links
from tables.reading.paging import Page, take
from tables.rooms.house import invitation_to
from tables.rooms.stream import read_room
from tables.rooms.views import RoomView, look_at_room


@require_safe
@gzip_page
@never_cache
def room(request: HttpRequest, room: str) -> HttpResponse:
    room, player = room.lower(), request.user.pk
    try:
        view, viewer = look_at_room(room, request, player)
    except RefusedError:
        return shut_out(request, room)
    invitation = view["invite"] and room_links.invitation_path(room, view["invite"])
    watching = view["watch"] and room_links.watching_path(room, view["watch"])
    return rendering.page(
        request,
        "room_page",
        {"room": view, "watch": viewer.watch},
        room=view,
        title=title_of(view["id"]),
        watch=viewer.watch,
        saw_previous=view["previous"] and access.is_member(view["previous"], player),
        next_week=_next_week(view),
        is_host=view["you"] == view["host"],
        is_nameless=is_nameless(base.visitor_of(request)),
        invitation=invitation and room_links.for_other_devices(request, invitation),
        watching_link=watching and room_links.for_other_devices(request, watching),
        only_this_machine=room_links.serves_only_this_machine(),
    )


def _next_week(view: RoomView) -> str | None:
    """The invitation that the member had, which leads to the coming week unless it was renewed."""
    room = read_room(view["id"]) if view["weekly"] and view["ending"] and view["you"] else None
    return invitation_to(room) if room else None


ROOMS_ON_A_PAGE = 30
ROUNDS_ON_A_PAGE = 50


def open_rooms(player: int) -> list[models.Member]:
    """The player's open rooms, newest first. The house's are listed apart until they start."""
    places = _places(player).filter(presence="present", place=None, room__ended_at=None)
    # Python sorts the rooms, because the database would walk through every room that the player was
    # ever in.
    found = places.exclude(room__host=None, room__status="waiting").order_by()
    return sorted(found, key=lambda place: -place.joined_at)[:ROOMS_ON_A_PAGE]


def ended_rooms(player: int, size: int, before: int | None = None) -> Page[models.Member]:
    """A page of the ended rooms in which the player had a seat, newest first."""
    places = _places(player).exclude(room__ended_at=None).exclude(table=None)
    if before is not None:
        places = places.filter(joined_at__lt=before)
    return take(places, size, lambda place: place.joined_at)


def _places(player: int) -> QuerySet[models.Member]:
    places = models.Member.objects.filter(player=player).exclude(presence="removed")
    return places.select_related("room__host").defer("room__state").order_by("-joined_at")


@base.personal
@require_safe
def rooms(request: HttpRequest) -> HttpResponse:
    page = ended_rooms(base.player_of(request).pk, ROOMS_ON_A_PAGE, _number(request, "before"))
    return render(request, "rooms/past.html", {"page": page})


@require_safe
@never_cache
def rounds(request: HttpRequest, room: str) -> HttpResponse:
    """One table's rounds in the order of play. The viewer's own table is shown first."""
    try:
        view, _ = look_at_room(room.lower(), request, request.user.pk)
    except RefusedError:
        return shut_out(request, room.lower())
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
        "title": title_of(view["id"]),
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
