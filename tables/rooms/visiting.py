"""Shows a room to whoever may see it."""

from django.http import HttpRequest

from ledger.refusals import RefusedError
from tables.reading import access
from tables.reading.viewers import Viewer
from tables.rooms import refusals, views


def look_at_room(
    room: str, request: HttpRequest, player: int | None
) -> tuple[views.RoomView, Viewer]:
    # The room is read first. Otherwise a link renewed in between would lead to the new secrets.
    snapshot = views.read_rooms([room]).get(room)
    viewer = snapshot and access.room_viewer(room, request, player)
    if not snapshot or not viewer:
        raise RefusedError(refusals.NO_ROOM)
    return view_for(snapshot, views.public_view(snapshot), viewer), viewer


def view_for(
    snapshot: views.RoomSnapshot, public_view: views.PublicView, viewer: Viewer
) -> views.RoomView:
    return {**public_view, **views.own_view(snapshot, viewer.player, watching=bool(viewer.watch))}
