"""The house's coming tournaments: the lobby's list of them, and the calendar file of each."""

from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q, Subquery
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from casino.accounts.access import joining
from ledger import clock
from ledger.prepared import Argument, Query, prepared
from ledger.refusals import RefusedError
from ledger.wallets.stream import read_wallet_state
from tables import models
from tables.pages.turning_away import turn_away
from tables.reading import attempts, room_links
from tables.rooms import hosting, refusals
from tables.rooms.decide import objection_to_joining
from tables.rooms.house import invitation_to
from tables.rooms.state import Room
from tables.rooms.stream import decode_room

MOST_IN_THE_LOBBY = 12


class Listing(NamedTuple):
    room: Room
    link: str  # The room's page or its invitation. It is empty if the reader cannot join.
    has_joined: bool


def is_invited(request: HttpRequest) -> bool:
    """Whether listed tournaments are for this visitor: a player who may play, or could be one."""
    if request.user.pk is not None:
        return not read_wallet_state(request.user.pk).terms.excluded(clock.now())
    return not joining.why_not_join(request)


def listings(request: HttpRequest) -> list[Listing]:
    """The tournaments that the visitor has joined, and the next listed ones.

    One that was not played stays for a day after its time, to say why.
    """
    if not is_invited(request):
        return []
    player, since = request.user.pk, clock.now() - clock.DAY
    rows = {*_joined(since, player or 0), *_listed(since)}
    ordered = sorted(rows, key=lambda row: (bool(row.ending), row.starts_at, row.id))
    return [each for row in ordered if (each := _listing(decode_room(row.state), player))]


def _unplayed(since: Argument) -> Query:
    seated = models.Member.objects.filter(room=OuterRef("id"), table__isnull=False)
    return models.Room.objects.filter(Q(status="waiting") | ~Exists(seated), starts_at__gt=since)


@prepared
def _joined(since: Argument, player: Argument) -> Query:
    # With a join, the database would start from every room that the player was ever in.
    own = models.Member.objects.filter(room=OuterRef("id"), player=player).values("presence")
    rooms: Query = _unplayed(since).alias(presence=Subquery(own))
    return rooms.filter(presence="present")


@prepared
def _listed(since: Argument) -> Query:
    # A tournament that staff closed was probably made by mistake, so only its members are told of
    # it.
    listed = _unplayed(since).filter(listed=True).exclude(ending="operator")
    return listed.order_by(F("ended_at").desc(nulls_first=True), "starts_at")[:MOST_IN_THE_LOBBY]


def _listing(room: Room, player: int | None) -> Listing | None:
    if player in room.present:
        return Listing(room, reverse("room", args=[room.id]), has_joined=True)
    objection = objection_to_joining(room, player)
    if objection == refusals.REMOVED:
        return None
    return Listing(room, "" if objection else invitation_to(room), has_joined=False)


@require_safe
@never_cache
def calendar(request: HttpRequest, room: str) -> HttpResponse:
    """The tournament as an iCalendar event (RFC 5545), for a member or whoever is invited."""
    invite, address = request.GET.get("invite", ""), attempts.client_address(request)
    try:
        state = hosting.check_invitation(room.lower(), request.user.pk, invite, address)
    except RefusedError as error:
        return turn_away(request, error.refusal)
    if not state.schedule:
        raise Http404
    link = room_links.for_other_devices(request, invitation_to(state))
    lines = [
        "BEGIN:VCALENDAR",
        "VERSION:2.0",
        "PRODID:-//Vingt-et-un//Tournaments//EN",
        "BEGIN:VEVENT",
        f"UID:vingt-et-un-room-{state.id}",
        f"DTSTAMP:{_in_utc(state.created_at)}",
        f"DTSTART:{_in_utc(state.schedule.starts_at)}",
        f"SUMMARY:{_as_text(state.schedule.title)}",
        f"DESCRIPTION:{_as_text(link)}",  # Some calendars do not show the URL.
        f"URL:{link}",
        "END:VEVENT",
        "END:VCALENDAR",
    ]
    headers = {"Content-Disposition": 'attachment; filename="tournament.ics"'}
    body = "".join(f"{_folded(line)}\r\n" for line in lines)
    return HttpResponse(body, "text/calendar; charset=utf-8", headers=headers)


def _in_utc(at: int) -> str:
    return f"{clock.to_datetime(at):%Y%m%dT%H%M%SZ}"


def _as_text(words: str) -> str:
    return words.translate(str.maketrans({"\\": r"\\", ";": r"\;", ",": r"\,", "\n": r"\n"}))


def _folded(line: str) -> str:
    """A line holds 75 bytes, and goes on in the next after a space. No character is split."""
    pieces = [""]
    for character in line:
        if len((pieces[-1] + character).encode()) > 75:
            pieces.append(" ")
        pieces[-1] += character
    return "\r\n".join(pieces)
