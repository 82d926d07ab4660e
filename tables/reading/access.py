"""Says who may see a room, a table or a round, and keeps the share links."""

import secrets
from collections.abc import Collection
from importlib import import_module
from typing import NamedTuple

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import Signal
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django_otp import DEVICE_ID_SESSION_KEY

from ledger.models import Player
from ledger.prepared import Argument, Query, prepared
from tables import models
from tables.blackjack.state import Table
from tables.reading import history, room_links

# Whoever only watches a room is shown it as this player, who has no wallet and no seat.
NOBODY = 0


class Viewer(NamedTuple):
    """A player, a holder of the watching link or one of the staff, at one room."""

    room: str
    player: int = NOBODY
    watch: str = ""  # The watching link's secret, as it was sent.
    is_staff: bool = False


def memberships() -> QuerySet[models.Member]:
    """The members who may see their room.

    That includes anyone who left after they had a seat, because they are still in its standings.
    """
    return models.Member.objects.filter(
        Q(presence="present") | Q(presence="left", table__isnull=False)
    )


def is_member(room: str, player: int | None) -> bool:
    return player is not None and bool(_membership(room, player))


@prepared
def _membership(room: Argument, player: Argument) -> Query:
    return memberships().filter(room=room, player=player).values_list("player")


def _open_to_players() -> QuerySet[models.Room]:
    """The ended tournaments of seasons. Any player may see them, to check a season's points."""
    return models.Room.objects.filter(season__isnull=False, ended_at__isnull=False)


def shut_out(viewers: Collection[Viewer]) -> set[Viewer]:
    """The viewers who may no longer see their rooms, found in three queries at most."""
    members: set[tuple[str, int]] = set()
    labels: dict[str, str] = {}
    open_rooms: set[str] = set()
    if rooms := {viewer.room for viewer in viewers if viewer.player}:
        members = set(memberships().filter(room__in=rooms).values_list("room", "player"))
    if rooms := {v.room for v in viewers if v.player and (v.room, v.player) not in members}:
        open_rooms = set(_open_to_players().filter(id__in=rooms).values_list("id", flat=True))
    if rooms := {viewer.room for viewer in viewers if viewer.watch}:
        labels = dict(models.Room.objects.filter(id__in=rooms).values_list("id", "watch_label"))

    def is_let_in(viewer: Viewer) -> bool:
        if viewer.watch:
            label = labels.get(viewer.room)
            return label is not None and room_links.matches(
                viewer.watch, room_links.watching_secret(label)
            )
        is_open = bool(viewer.player) and viewer.room in open_rooms
        return viewer.is_staff or is_open or (viewer.room, viewer.player) in members

    return {viewer for viewer in viewers if not is_let_in(viewer)}


# This is sent when a caller sees a table or a round only by a right as staff. Its arguments are
# `member`, `table` and perhaps `round`.
operator_looked = Signal()


def has_console_session(request: HttpRequest) -> bool:
    return bool(request.session.get("console"))


def signed_in_operator(visit: HttpRequest) -> Player | AnonymousUser:
    """Who is fully signed in to the console in this browser, for pages outside it."""
    request, console_key = HttpRequest(), visit.COOKIES.get(settings.CONSOLE_COOKIE_NAME)
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(console_key)
    verified = DEVICE_ID_SESSION_KEY in request.session or not settings.STAFF_NEED_SECOND_FACTOR
    if verified and has_console_session(request):
        user = auth.get_user(request)
        if isinstance(user, Player) and user.is_staff:
            return user
    return AnonymousUser()


def operator_may(request: HttpRequest, permission: str, **shown: str) -> bool:
    """Whether the caller is a member of staff with this right.

    `shown` names the table and round that they are about to see, for the log of who looked.
    """
    member = signed_in_operator(request)
    if not member.has_perm(permission):
        return False
    if shown:
        operator_looked.send(None, member=member, **shown)
    return True


def room_viewer(room: str, request: HttpRequest, player: int | None) -> Viewer | None:
    """Who the caller is to a room, or None if it and its tables are hidden from them.

    A room is open to its members, to anyone who sends its watching link's `watch`, and to staff.
    A season's tournament is open to every player once it has ended.
    """
    if viewer := _invited_viewer(room, request, player):
        return viewer
    is_staff = operator_may(request, "tables.view_table")
    exists = is_staff and models.Room.objects.filter(id=room).exists()
    return Viewer(room, is_staff=True) if exists else None


def _invited_viewer(room: str, request: HttpRequest, player: int | None) -> Viewer | None:
    if player and is_member(room, player):
        return Viewer(room, player)
    watcher = Viewer(room, watch=request.GET.get("watch", "").strip())
    if not shut_out([watcher]):
        return watcher
    return Viewer(room, player) if player and is_open_room(room) else None


def is_open_room(room: str) -> bool:
    return _open_to_players().filter(id=room).exists()


def may_sit_at(table: Table, player: int | None) -> bool:
    """Whether a table is open to a player: a private one to its owner, a room's to its members."""
    if table.seating is None:
        return table.owner in (None, player)
    # The table knows who sits at it, so the commands of those who play there cost no query.
    member = table.seating.member(player)
    return bool(member and not member.leaving) or is_member(table.book, player)


def may_see(round: models.Round, request: HttpRequest, *, only_asking: bool = False) -> bool:
    """Whether the request may see an ended round. A look by staff is logged, unless `only_asking`.

    Any player may see a shared table's round, since they could have watched it. A private round is
    open to its player, to staff in the console, and to anyone with its share link's `key`. A room's
    round is open to all who may see the room, and to those who played it, even once they have left.
    """
    if round.book:
        player = request.user.pk
        if _invited_viewer(round.book, request, player) or (player and _played(round, player)):
            return True
    elif request.user.is_authenticated:
        reachable = Q(owner=None) | Q(owner_id=request.user.pk)
        if models.Table.objects.filter(reachable, id=round.table).exists():
            return True
    if key := request.GET.get("key"):
        expected = share_key(round)
        if expected and secrets.compare_digest(expected.encode(), key.encode()):
            return True
    shown = {} if only_asking else {"table": round.table, "round": round.id}
    return operator_may(request, "tables.view_round", **shown)


def is_open_to_players(round_id: str) -> bool:
    """Whether this is an ended round of a shared table, which any player may see."""
    table = models.Round.objects.filter(id=round_id).values("table")
    return models.Table.objects.shared().filter(id__in=table).exists()


def visible_round(round_id: str, request: HttpRequest) -> models.Round:
    """The round, if the caller may see it. A hidden round gets the same 404 as a missing one."""
    round = get_object_or_404(models.Round, id=round_id)
    if not may_see(round, request):
        raise Http404
    return round


def own_round(round_id: str, request: HttpRequest) -> tuple[models.Round, int]:
    """The round and the caller's id, or a 404 if the caller did not play in it."""
    round, player = get_object_or_404(models.Round, id=round_id), request.user.pk
    if player is None or not _played(round, player):
        raise Http404
    return round, player


def _played(round: models.Round, player: int) -> bool:
    return history.seats_of(player).filter(table=round.table, number=round.number).exists()


def share(round: models.Round, player: int) -> str:
    """The key of the round's share link, which is made the first time that it is asked for."""
    if round.book:
        raise Http404  # A room is opened to others only by its host, with the watching link.
    defaults = {"key": secrets.token_urlsafe(16), "player_id": player}
    seats = models.Seat.objects.filter(table=round.table, number=round.number)
    with transaction.atomic():
        link, _ = models.ShareLink.objects.get_or_create(round=round.id, defaults=defaults)
        link.players_shown.add(*seats.values_list("player_id", flat=True))
    return link.key


def share_key(round: models.Round) -> str | None:
    return models.ShareLink.objects.filter(round=round.id).values_list("key", flat=True).first()


def shared_rounds(player: int) -> QuerySet[models.Round]:
    """The player's rounds that have a share link, newest first.

    A round has one link, which shows all of its players. So it is theirs whoever made it.
    """
    links = models.ShareLink.objects.filter(players_shown=player)
    return models.Round.objects.filter(id__in=links.values("round")).order_by("-ended_at", "id")


def revoke(round: models.Round) -> None:
    """Ends the round's share link, if it has one. A link made afterwards has a new key."""
    models.ShareLink.objects.filter(round=round.id).delete()
