"""A room as a television shows it, to its members and to anyone who has its watching link."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from ledger.refusals import RefusedError
from tables import models
from tables.pages import rendering
from tables.pages.rendering import page
from tables.pages.turning_away import shut_out
from tables.reading import room_links, snapshots
from tables.reading.access import Viewer
from tables.rooms.views import RoomView, look_at_room


@require_safe
@gzip_page
@never_cache
def screen(request: HttpRequest, room: str) -> HttpResponse:
    try:
        # The address may have been typed with a remote control.
        view, viewer = look_at_room(room.lower(), request, request.user.pk)
    except RefusedError:
        return shut_out(request, room.lower())
    return show(request, view, viewer)


def show(request: HttpRequest, view: RoomView, viewer: Viewer, showing: str = "") -> HttpResponse:
    """Draws the television. With `showing`, the room's id, it moves on to the house's next room."""
    invitation = view["invite"] and room_links.for_other_devices(
        request, room_links.invitation_path(view["id"], view["invite"])
    )
    tables = _tables(view, viewer.player) if view["status"] == "playing" else []
    data = {"room": view, "tables": tables, "watch": viewer.watch, "showing": showing}
    return page(request, "screen", data, room=view, invitation=invitation, viewer=viewer)


def _tables(room: RoomView, player: int) -> list[dict[str, Any]]:
    """Each table's view, and the frame at which its last round ended."""
    ids = [table["id"] for table in room["tables"]]
    found = snapshots.read_snapshots(ids, [player])
    views = [snapshots.view(found[table], player) for table in ids]
    ended = models.Round.objects.filter(id__in=[view["last_round"] for view in views])
    last = {round.table: rendering.ending_of(round)["frame"] for round in ended}
    return [{"view": view, "last": last.get(view["table"])} for view in views]
