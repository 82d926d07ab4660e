"""The page that says why a visitor cannot see a room, or join it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from ledger.refusals import Refusal
from tables import models
from tables.api.errors import status_of
from tables.rooms import refusals


def was_removed(room: str | None, player: int | None) -> bool:
    return models.Member.objects.filter(room=room, player=player, presence="removed").exists()


def shut_out(request: HttpRequest, room: str) -> HttpResponse:
    """Only someone who was removed from the room learns that it exists."""
    removed = was_removed(room, request.user.pk)
    return turn_away(request, refusals.REMOVED if removed else refusals.NO_ROOM)


def turn_away(request: HttpRequest, refusal: Refusal, **more: object) -> HttpResponse:
    headings = {
        refusals.NO_ROOM.sentence: _("This room is not open to you"),
        refusals.BAD_INVITATION.sentence: _("This link no longer works"),
        refusals.REMOVED.sentence: _("You are no longer in this room"),
        refusals.FULL.sentence: _("No seat is left"),
        refusals.STARTED.sentence: _("The cards are already out"),
        refusals.ENDED.sentence: _("The game is over"),
    }
    heading, reason = headings.get(refusal.sentence, _("Not just now")), refusal.worded(_)
    if refusal == refusals.NO_ROOM and "watch" in request.GET:
        heading, reason = _("This link no longer works"), _("Ask the host for a new watching link.")
    elif refusal == refusals.NO_ROOM:
        reason = _("Rooms are private. Ask the host for an invitation or a new watching link.")
    context = {"heading": heading, "reason": reason, "may_play": refusal.code != "excluded"}
    return render(request, "rooms/turned_away.html", context | more, status=status_of(refusal.code))
