"""Making, joining and hosting rooms."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, TypedDict

from django.http.response import HttpResponseBase
from django.urls import URLPattern, path
from msgspec import Meta, Struct
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from ledger import clock
from ledger.refusals import RefusedError, bad_input
from tables.api.base import body, body_bytes, caller, next_page
from tables.api.components import give_names
from tables.api.schema import WATCH, described
from tables.api.shapes import Cents, Moment
from tables.reading import access, attempts, history
from tables.reading.paging import beyond, take
from tables.rooms import hosting, reactions
from tables.rooms.refusals import NO_ROOM
from tables.rooms.state import HOUSE, MOST_MEMBERS, Ending, Status
from tables.rooms.views import RoomView, look_at_room
from tables.wording.names import REACTIONS
from tables.writing import admission

ReactionName: Any = Literal[tuple(REACTIONS)]


class NewRoom(Struct, forbid_unknown_fields=True):
    """`chips` is each starting stack. With `rounds` null, the room has no end.

    `min_bet` raises the game's minimum. If you send the same `id` again, you get the same room.
    """

    game: str
    chips: Cents
    rounds: int | None
    min_bet: Cents | None = None
    id: Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_-]{1,64}\Z")] | None = None


class Invitation(Struct, forbid_unknown_fields=True):
    invite: str


class NamedMember(Struct, forbid_unknown_fields=True):
    player: Annotated[int, Meta(ge=1, le=2**63 - 1)]


class NewBots(Struct, forbid_unknown_fields=True):
    """With `up_to`, the room's bots count towards `count`, so a repeat adds none."""

    count: Annotated[int, Meta(ge=1, lt=MOST_MEMBERS)]
    up_to: bool = False


class NewReaction(Struct, forbid_unknown_fields=True):
    reaction: ReactionName


class Empty(Struct, forbid_unknown_fields=True):
    pass


class JoinedRoom(TypedDict):
    """`place` and `final_chips` are your result, once the room has ended."""

    id: str
    status: Status
    game: str
    chips: int
    rounds: int | None
    host: int
    title: str | None
    starts_at: Moment | None
    joined_at: Moment
    ended_at: Moment | None
    place: int | None
    final_chips: int | None


class JoinedRooms(TypedDict):
    results: list[JoinedRoom]
    next: str | None


give_names(RoomStatus=Status, RoomEnding=Ending, ReactionName=ReactionName)


View = Callable[..., HttpResponseBase]


def _shown(room: str, request: Request) -> Response:
    return Response(look_at_room(room, request, request.user.pk)[0])


def _actor(request: Request) -> int:
    admission.enforce_rate_limit(caller(request))
    return caller(request)


def _member(room: str, request: Request) -> int:
    if not access.is_member(room, player := _actor(request)):
        raise RefusedError(NO_ROOM)
    return player


def _require_no_fields(request: Request) -> None:
    if body_bytes(request):
        body(request, Empty)


class RoomsEndpoint(APIView):
    @described("list_rooms", JoinedRooms, query={"before": "The room this page follows"})
    def get(self, request: Request) -> Response:
        """Your rooms, open or ended, with the one that you joined last first."""
        own = access.memberships().filter(player=caller(request))
        if before := request.query_params.get("before"):
            edge = own.filter(room=before).first() if before.isprintable() else None
            if edge is None:
                raise bad_input(f"you have no room {before!r} to continue from")
            own = own.filter(beyond({"joined_at": edge.joined_at, "room_id": before}))
        rows = own.select_related("room").defer("room__state").order_by("-joined_at", "-room_id")
        page = take(rows, history.PAGE, lambda member: member.room_id)
        results = [
            {
                "id": member.room_id,
                "status": member.room.status,
                "game": member.room.game,
                "chips": member.room.chips,
                "rounds": member.room.rounds,
                "host": member.room.host_id or HOUSE,
                "title": member.room.title or None,
                "starts_at": member.room.starts_at and clock.iso(member.room.starts_at),
                "joined_at": clock.iso(member.joined_at),
                "ended_at": member.room.ended_at and clock.iso(member.room.ended_at),
                "place": member.place,
                "final_chips": member.chips,
            }
            for member in page.rows
        ]
        more = page.next and next_page(request, before=page.next)
        return Response({"results": results, "next": more})

    @described("create_room", RoomView, NewRoom)
    def post(self, request: Request) -> Response:
        """Makes a room, with you as its host and first member."""
        sent = body(request, NewRoom)
        terms = sent.game, sent.chips, sent.rounds, sent.min_bet or 0
        return _shown(hosting.create(_actor(request), *terms, key=sent.id), request)


class RoomEndpoint(APIView):
    permission_classes = [AllowAny]

    @described("get_room", RoomView, query=WATCH)
    def get(self, request: Request, room: str) -> Response:
        """A room as you see it."""
        return _shown(room, request)


class JoinEndpoint(APIView):
    @described("join_room", RoomView, Invitation)
    def post(self, request: Request, room: str) -> Response:
        """Joins a room by its invitation."""
        invite = body(request, Invitation).invite
        hosting.join(room, _actor(request), invite, attempts.client_address(request))
        return _shown(room, request)


class LeaveEndpoint(APIView):
    @described("leave_room", Empty, Empty)
    def post(self, request: Request, room: str) -> Response:
        """Gives up your place. If you are the host, another member takes over."""
        _require_no_fields(request)
        hosting.leave(room, _actor(request))
        return Response({})


class ReactionsEndpoint(APIView):
    @described("send_reaction", Empty, NewReaction)
    def post(self, request: Request, room: str) -> Response:
        """Shows a reaction to all who follow the room."""
        reactions.send(room, _member(room, request), body(request, NewReaction).reaction)
        return Response({})


class BotsEndpoint(APIView):
    @described("add_bots", RoomView, NewBots)
    def post(self, request: Request, room: str) -> Response:
        """Adds bots to a waiting room. Only the host may."""
        host, sent = _member(room, request), body(request, NewBots)
        hosting.add_bots(room, host, sent.count, up_to=sent.up_to)
        return _shown(room, request)


def _hosts_call(
    name: str, summary: str, action: Callable[..., str | None], *, names_member: bool = False
) -> View:
    """Builds the view for one of a host's actions.

    The reply shows the room. If `action` makes another room and returns its id, it shows that one.
    """

    def post(self: APIView, request: Request, room: str) -> Response:
        host = _member(room, request)
        if names_member:
            made = action(room, host, body(request, NamedMember).player)
        else:
            _require_no_fields(request)
            made = action(room, host)
        return _shown(made or room, request)

    post.__doc__ = f"{summary} Only the host may."
    describe = described(name, RoomView, NamedMember if names_member else Empty)
    endpoint: type[APIView] = type("HostsEndpoint", (APIView,), {"post": describe(post)})
    return endpoint.as_view()


_CALLS: dict[str, View] = {
    "join": JoinEndpoint.as_view(),
    "leave": LeaveEndpoint.as_view(),
    "reactions": ReactionsEndpoint.as_view(),
    "bots": BotsEndpoint.as_view(),
    "start": _hosts_call("start_room", "Seats the members, and opens play.", hosting.start),
    "pause": _hosts_call("pause_room", "Stops new rounds.", hosting.pause),
    "resume": _hosts_call("resume_room", "Ends a pause.", hosting.resume),
    "renew": _hosts_call("renew_links", "Replaces both of the room's links.", hosting.renew),
    "close": _hosts_call("close_room", "Ends the room as it stands.", hosting.close),
    "rematch": _hosts_call("make_rematch", "Makes a rematch, and shows it.", hosting.rematch),
    "remove": _hosts_call(
        "remove_member", "Shuts a member out.", hosting.remove, names_member=True
    ),
    "hand-over": _hosts_call(
        "hand_over_room", "Makes another member the host.", hosting.hand_over, names_member=True
    ),
    "restack": _hosts_call(
        "give_fresh_stack", "Gives a member a fresh stack.", hosting.restack, names_member=True
    ),
}


def routes() -> list[URLPattern]:
    return [
        path("rooms", RoomsEndpoint.as_view()),
        path("rooms/<any_case:room>", RoomEndpoint.as_view()),
        *[path(f"rooms/<any_case:room>/{name}", view) for name, view in _CALLS.items()],
    ]
