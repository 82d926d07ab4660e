"""Shows a player a table, once it has taken up any change that it missed."""

from tables.blackjack.refusals import RefusedError
from tables.reading.snapshots import Scene, read_scenes
from tables.writing import writer
from tables.writing.floor import Floor
from tables.writing.messages import BUSY, NOT_FOUND, Request


def visit(table: str, player: int) -> Scene:
    """The table as a player finds it, after it has taken up any change that it missed."""
    scene = read_scenes([table], [player]).get(table)
    if scene is None or scene.table.owner not in (None, player):
        raise RefusedError(NOT_FOUND)
    if any(Floor.read().orders(scene.table)):
        # A locked table is shown as it stands. It catches up before its next command.
        [outcome] = writer.submit([Request(table)], wait=False)
        if outcome.refusal and outcome.refusal is not BUSY:
            raise RefusedError(outcome.refusal)
        return read_scenes([table], [player])[table]
    return scene
