"""A room's own page: the waiting room, then the way to one's table, then the podium."""

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from casino.accounts.views import base
from casino.website.rooms.entering import turn_away
from casino.website.rooms.forms import is_nameless
from casino.website.rooms.titles import room_title
from ledger.models import Player
from ledger.refusals import RefusedError
from tables import models
from tables.pages import rendering
from tables.reading import addresses
from tables.rooms import refusals
from tables.rooms.visiting import look_at_room


@require_safe
@gzip_page
@never_cache
def room(request: HttpRequest, room: str) -> HttpResponse:
    room, player = room.lower(), request.user.pk
    try:
        view, viewer = look_at_room(room, request, player)
    except RefusedError as error:
        removed = models.Member.objects.filter(room=room, player=player, presence="removed")
        return turn_away(request, refusals.REMOVED if removed.exists() else error.refusal)

    def link(name: str, **secret: str) -> str:
        return addresses.for_other_devices(request, reverse(name, args=[room], query=secret))

    return rendering.page(
        request,
        "room_page",
        {"room": view, "watch": viewer.watch},
        room=view,
        title=room_title(Player.objects.get(pk=view["host"]), view["rounds"]),
        watch=viewer.watch,
        is_host=view["you"] == view["host"],
        is_nameless=is_nameless(base.visitor_of(request)),
        invitation=view["invite"] and link("invitation", invite=view["invite"]),
        watching_link=view["watch"] and link("room_screen", watch=view["watch"]),
        only_this_machine=addresses.serves_only_this_machine(),
    )
