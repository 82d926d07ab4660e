"""The buttons on a room's page. One that cannot be undone leads to a question first."""

from collections.abc import Callable
from typing import NamedTuple

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.functional import Promise
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from casino.accounts.resending import form_owner
from casino.accounts.views import base
from casino.website.rooms.entering import to_table_or_room
from ledger.refusals import Refusal, RefusedError, gettext_noop
from tables.pages.turning_away import shut_out
from tables.reading import access
from tables.rooms import hosting, refusals
from tables.rooms.state import MOST_MEMBERS
from tables.rooms.views import RoomStanding, RoomView, room_view
from tables.wording.names import shown_name


class Confirmation(NamedTuple):
    question: str | Promise
    consequence: str | Promise | Callable[[RoomView], str]
    button: str | Promise


class Action(NamedTuple):
    """What a button does. If it is about a member, its sentences may hold `%(name)s`."""

    act: Callable[..., str | None]  # It may return the id of a room to go to.
    confirmation: Confirmation | None = None
    done: str | Promise = ""
    is_about_a_member: bool = False
    takes_a_count: bool = False


def _cost_of_leaving(room: RoomView) -> str:
    if room["rounds"] is None:
        return gettext(
            "You keep your chips, except any stake on dealt cards. "
            "You need the invitation to come back."
        )
    if room["status"] == "waiting":
        return gettext("With the invitation, you can come back before the start.")
    return gettext("You give up your chips, and cannot come back to this tournament.")


ACTIONS = {
    "start": Action(hosting.start),
    "bots": Action(hosting.add_bots, takes_a_count=True),
    "pause": Action(hosting.pause),
    "resume": Action(hosting.resume),
    "rematch": Action(hosting.rematch),
    "renew": Action(
        hosting.renew,
        Confirmation(
            _("Renew the links?"),
            _("The invitation, its QR code and the watching link stop working. Members stay."),
            _("Renew the links"),
        ),
        _("The links are new. The old ones no longer work."),
    ),
    "close": Action(
        hosting.close,
        Confirmation(
            _("Close the room?"),
            _("Cards already dealt are played out. Then the standings are final, for everyone."),
            _("Close the room"),
        ),
    ),
    "leave": Action(
        hosting.leave,
        Confirmation(_("Leave the room?"), _cost_of_leaving, _("Leave the room")),
        _("You have left the room."),
    ),
    "remove": Action(
        hosting.remove,
        Confirmation(
            _("Remove %(name)s?"),
            _("They lose their seat and their stack, and the invitation no longer lets them in."),
            _("Remove"),
        ),
        _("%(name)s is no longer in the room."),
        is_about_a_member=True,
    ),
    "hand-over": Action(
        hosting.hand_over,
        Confirmation(
            _("Make %(name)s the host?"),
            _("You stay as a player. Only the new host can give the controls back."),
            _("Make host"),
        ),
        _("%(name)s is now the host."),
        is_about_a_member=True,
    ),
    "restack": Action(
        hosting.restack,
        Confirmation(
            _("Give %(name)s a fresh stack?"),
            _("Their chips go back up to the starting stack, and the standings say so."),
            _("Give a fresh stack"),
        ),
        is_about_a_member=True,
    ),
}


@never_cache
def act(request: HttpRequest, room: str, action: str) -> HttpResponse:
    if action not in ACTIONS:
        raise Http404
    room, player = room.lower(), request.user.pk
    if form_owner.has_signed_out(request):
        return base.sign_in_again(request, reverse("room", args=[room]))
    if player is None or not access.is_member(room, player):
        return shut_out(request, room)
    try:
        return _ask_or_act(request, room_view(room, player), action)
    except RefusedError as error:
        messages.error(request, error.refusal.worded(gettext))
        return redirect("room", room)


def _ask_or_act(request: HttpRequest, room: RoomView, name: str) -> HttpResponse:
    action, player = ACTIONS[name], request.user.pk
    member = _named_member(request, room) if action.is_about_a_member else None
    named = {"name": member and shown_name(member["player"], member["name"])}
    if request.method != "POST":
        if name != "leave" and player != room["host"]:
            raise RefusedError(refusals.NOT_HOST)
        if not action.confirmation or room["ending"]:
            return redirect("room", room["id"])
        question, consequence, button = action.confirmation
        context = {
            "room": room,
            "question": question % named,
            "consequence": consequence(room) if callable(consequence) else consequence,
            "button": button,
        }
        return render(request, "rooms/confirm.html", context)
    arguments = [member["player"]] if member else []
    if action.takes_a_count:
        arguments.append(_count_of_bots(request))
    next_room = action.act(room["id"], player, *arguments)
    if action.done:
        messages.success(request, action.done % named)
    if member and name == "restack":
        after = _named_member(request, room_view(room["id"], player))
        messages.success(request, _what_was_given(member, after, room["chips"]) % named)
    if name == "leave":
        return redirect("lobby")
    if name in ("start", "resume"):
        return to_table_or_room(room["id"], player)
    return redirect("room", next_room or room["id"])


def _what_was_given(before: RoomStanding, after: RoomStanding, full_stack: int) -> str:
    if after["chips"] < full_stack:
        return gettext(
            "%(name)s gets a fresh stack after this round, or nothing if they have as much by then."
        )
    if after["fresh_stacks"] > before["fresh_stacks"]:
        return gettext("%(name)s gets a fresh stack.")
    return gettext("%(name)s already has a full stack, and gets nothing.")


def _count_of_bots(request: HttpRequest) -> int:
    field = forms.IntegerField(min_value=1, max_value=MOST_MEMBERS - 1)
    try:
        return int(field.clean(request.POST.get("count")))
    except forms.ValidationError:
        sentence = gettext_noop("Enter a number of bots from 1 to %(most)s.")
        raise RefusedError(Refusal("bad_input", sentence, {"most": field.max_value})) from None


def _named_member(request: HttpRequest, room: RoomView) -> RoomStanding:
    for standing in room["standings"]:
        if str(standing["player"]) == request.GET.get("player"):
            return standing
    raise RefusedError(refusals.NO_MEMBER)
