"""Shows a player a table, once it has taken up any change that it missed."""

from tables.blackjack.refusals import RefusedError
from tables.reading.snapshots import TableSnapshot, read_snapshots
from tables.writing import writer
from tables.writing.floor import Floor
from tables.writing.messages import BUSY, NOT_FOUND, Request


def visit(table: str, player: int) -> TableSnapshot:
    snapshot = read_snapshots([table], [player]).get(table)
    if snapshot is None or snapshot.table.owner not in (None, player):
        raise RefusedError(NOT_FOUND)
    if any(Floor.read().orders(snapshot.table)):
        # A locked table is shown as it stands. It catches up before its next command.
        [result] = writer.submit([Request(table)], wait=False)
        if result.refusal and result.refusal is not BUSY:
            raise RefusedError(result.refusal)
        return read_snapshots([table], [player])[table]
    return snapshot
