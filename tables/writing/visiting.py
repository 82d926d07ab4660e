"""Shows a player a table, once it has taken up any change that it missed."""

from django.http import HttpRequest

from ledger.refusals import RefusedError
from tables.reading import access
from tables.reading.access import NOBODY, Viewer
from tables.reading.snapshots import TableSnapshot, read_snapshots
from tables.writing import writer
from tables.writing.floor import Directives
from tables.writing.messages import BUSY, NOT_FOUND, NOT_SIGNED_IN, Request


def visit(table: str, player: int) -> TableSnapshot:
    snapshot = read_snapshots([table], [player]).get(table)
    if snapshot is None or not access.may_sit_at(snapshot.table, player):
        raise RefusedError(NOT_FOUND)
    return _caught_up(snapshot, player)


def look_at(
    table: str, request: HttpRequest, player: int | None
) -> tuple[TableSnapshot, Viewer | None]:
    """Like `visit`, but it also lets in those who only watch a room, who need not be signed in.

    The viewer is None at a table of the house.
    """
    snapshot = read_snapshots([table], [NOBODY, player or NOBODY]).get(table)
    if snapshot and (room := snapshot.table.book):
        if viewer := access.room_viewer(room, request, player):
            return _caught_up(snapshot, viewer.player), viewer
    elif snapshot and player and access.may_sit_at(snapshot.table, player):
        return _caught_up(snapshot, player), None
    raise RefusedError(NOT_FOUND if player or "watch" in request.GET else NOT_SIGNED_IN)


def _caught_up(snapshot: TableSnapshot, player: int) -> TableSnapshot:
    if not any(Directives.read().orders(snapshot.table)):
        return snapshot
    # A locked table is shown as it stands. It catches up before its next command.
    table = snapshot.table.id
    [result] = writer.submit([Request(table)], wait=False)
    if result.refusal and result.refusal != BUSY:
        raise RefusedError(result.refusal)
    return read_snapshots([table], [player])[table]
