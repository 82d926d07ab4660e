"""Chooses the streams that an audit must read, given the mark."""

import re
from collections.abc import Collection, Iterator

from casino.proof.checks.streams import KINDS_ALWAYS_READ
from casino.proof.database.plan import Cut, head_sources, listed, orphan_sources
from casino.proof.marks import rows
from casino.proof.marks.mark import Mark, UnusableMarkError
from casino.proof.marks.slices import SURVEY, slice_of
from ledger import store
from tables.rooms.state import ROOM_ID
from tables.rooms.stream import room_stream

_ENDS = f"SELECT stream, version, 0, '', '', '' FROM ({store.LAST_VERSIONS_SQL}) ends"
_MARKS = "SELECT stream, 0, 0, '', stamp, digest FROM proof_markedstream"
_ROOM_TABLE = re.compile(f"table:room-({ROOM_ID})-")


def streams_to_check(
    mark: Mark, seal: rows.Seal, slices: Collection[int], pinned: Collection[str]
) -> Iterator[Cut]:
    """The streams that moved, that are in these slices, or that a new checkpoint signed.

    A stream has moved if its last version or its head row is not as stamped. One that has not
    costs a few index look-ups. Run it to its end, where it raises UnusableMarkError unless the seal
    matches. `seal` is then left with the rows of the streams that were not chosen.

    A room that moved may cite its tables as they were at any time, so they are read whole too.
    """
    sources = [_ENDS, _MARKS, *head_sources(), *(orphan_sources() if SURVEY in slices else ())]
    chosen, moved_rooms = 0, set()  # Rooms are listed before tables.
    for name, version, _, stamp, marked_stamp, digest in listed(sources):
        term = seal.add(name, marked_stamp, digest) if digest else 0
        whole = name.startswith(KINDS_ALWAYS_READ) or bool(slices and slice_of(name) in slices)
        whole = whole or _room_of(name) in moved_rooms
        moved = not digest or stamp != marked_stamp
        if not (whole or moved or name in pinned):
            continue
        if moved and name.startswith("room:"):
            moved_rooms.add(name)
        chosen += term
        marked = rows.read_mark(name, digest) if digest else None
        if marked and whole:
            marked.bookmark = None
        skipped = marked.bookmark.version if marked and marked.bookmark else 0
        yield Cut(name, version, max(version - skipped, 0), stamp, marked)
    if seal.text() != mark.seal:
        raise UnusableMarkError(rows.ALTERED)
    seal.total -= chosen


def _room_of(stream: str) -> str | None:
    named = _ROOM_TABLE.match(stream)
    return room_stream(named[1]) if named else None
