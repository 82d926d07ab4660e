"""Gets a visitor into a room, as its host or by its invitation."""

from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from casino.accounts.access import arrivals, newcomers
from casino.accounts.views import base
from casino.website.rooms.forms import JoinForm, NewRoomForm
from casino.website.rooms.titles import title_of
from ledger import clock
from ledger.refusals import RefusedError
from tables import models
from tables.api import cookies
from tables.pages.turning_away import turn_away
from tables.reading import attempts
from tables.rooms import hosting, refusals, schedule
from tables.rooms.stream import read_room
from tables.rooms.views import room_view

BOTS_TO_PLAY_AGAINST = 3
# This cookie holds the room's id, and so shows that the browser received the response.
_LAST_MADE = "last_room_made"


@never_cache
@base.as_the_same_player
@base.may_make_player
@base.remembers_player
def new_room(request: HttpRequest) -> HttpResponse:
    form = NewRoomForm(base.visitor_of(request), base.posted(request))
    if form.is_valid():
        typed = form.cleaned_data
        try:
            with newcomers.admitting(request, typed.get("username")) as host:
                terms = typed["game"], typed["chips"], typed["rounds"], typed["min_bet"]
                room = _unheard_of(request, host.pk, terms) or hosting.create(host.pk, *terms)
                if "against_bots" in request.POST:
                    hosting.add_bots(room, host.pk, BOTS_TO_PLAY_AGAINST, up_to=True)
                    hosting.start(room, host.pk)
            response = to_table_or_room(room, host.pk)
            cookies.set_private(response, _LAST_MADE, room, arrivals.RETRY_WITHIN // clock.SECOND)
            return response
        except ValidationError as error:
            form.add_error(None, error)
        except RefusedError as error:
            form.add_error(None, ValidationError(error.refusal.worded(_), error.refusal.code))
    return base.form_page(request, "rooms/new.html", form)


def _unheard_of(request: HttpRequest, maker: int, terms: tuple[Any, ...]) -> str | None:
    """The room that the same form made a moment ago, if its answer never reached this browser."""
    since = clock.now() - arrivals.RETRY_WITHIN
    made = models.Room.objects.filter(maker=maker, created_at__gt=since).order_by("created_at")
    latest = made.values_list("id", flat=True).last()
    if not latest or latest == request.COOKIES.get(_LAST_MADE) or not (room := read_room(latest)):
        return None
    if room.ending or room.previous or room.host != maker:
        return None
    is_as_asked = bool(room.bots) if "against_bots" in request.POST else room.status == "waiting"
    is_alike = (room.game, room.chips, room.rounds, room.min_bet) == terms
    return room.id if is_as_asked and is_alike else None


@never_cache
@base.as_the_same_player
@base.may_make_player
@base.remembers_player
def join_room(request: HttpRequest, room: str) -> HttpResponse:
    """Only the form joins, so a chat program that fetches the link for a preview takes no seat."""
    visitor, room = base.visitor_of(request), schedule.latest_week(room.lower())
    invite, address = request.GET.get("invite", ""), attempts.client_address(request)

    def join(typed: dict[str, Any]) -> None:
        with newcomers.admitting(request, typed.get("username")) as player:
            hosting.join(room, player.pk, invite, address)

    try:
        state = hosting.check_invitation(room, request.user.pk, invite, address)
        form = JoinForm(visitor, base.posted(request))
        if request.user.pk in state.present or base.succeeds(form, join):
            return to_table_or_room(room, request.user.pk)
    except RefusedError as error:
        # Only someone with the right invitation is told that the room has ended.
        ended = read_room(room) if error.refusal == refusals.ENDED else None
        unplayed = ended and ended.schedule and not ended.tables and ended.ending
        return turn_away(request, error.refusal, unplayed=unplayed)
    title = title_of(room)
    return base.form_page(request, "rooms/join.html", form, room=state, title=title)


def to_table_or_room(room: str, player: int | None) -> HttpResponse:
    view = room_view(room, player)
    if view["table"] and not view["ending"]:
        return redirect("table", view["table"])
    return redirect("room", room)
