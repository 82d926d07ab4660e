"""Chooses the streams that an audit reads, and says what it took on trust.

A stream belongs to one slice for good, and is checked from its start with all of its projections.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from zlib import crc32

from casino.proof.checks.streams import KINDS_ALWAYS_READ
from casino.proof.database.plan import Cut, Plan, head_sources, listed, orphan_sources
from casino.proof.marks import rows
from casino.proof.marks.mark import Mark, UnusableMarkError
from casino.proof.reporting import counted
from ledger import clock, store
from tables.rooms.state import ROOM_ID
from tables.rooms.stream import room_stream

# The nightly audits must cover the whole ledger in 30 nights. This leaves two to spare.
SLICES = 28
# The slice with this number also looks for rows that belong to no stream, which takes a pass over
# their tables.
SURVEY = 0
_CHECKPOINTS_IN_A_BLOCK = 1000


def slices_due(mark: Mark, today: int) -> list[int]:
    """Returns a slice for each day since the last one, so that a missed night is made up."""
    count = min(max(today - mark.sliced_on, 1), SLICES)
    return [(mark.next_slice + step) % SLICES for step in range(count)]


def slice_of(stream: str) -> int:
    return crc32(stream.encode()) % SLICES


def checkpoint_blocks(slices: Collection[int], last: int) -> Iterator[tuple[int, int]]:
    """The first and last number of each run of checkpoints in these slices."""
    for block, first in enumerate(range(1, last + 1, _CHECKPOINTS_IN_A_BLOCK)):
        if block % SLICES in slices:
            yield first, min(first + _CHECKPOINTS_IN_A_BLOCK - 1, last)


_ENDS = f"SELECT stream, version, 0, '', '', '' FROM ({store.LAST_VERSIONS_SQL}) ends"
_MARKS = "SELECT stream, 0, 0, '', stamp, digest FROM proof_markedstream"
_ROOM_TABLE = re.compile(f"table:room-({ROOM_ID})-")


def streams_to_check(
    mark: Mark, seal: rows.Seal, slices: Collection[int], pinned: Collection[str]
) -> Iterator[Cut]:
    """Yields the streams that moved, that are in these slices, or that a new checkpoint signed.

    A stream has moved if its last version or its head row differs from the mark's. The tables of a
    room that moved are read whole, because the room may cite any of their past states.

    The caller must exhaust this generator, because only its end checks the mark's seal and raises
    UnusableMarkError. `seal` then covers just the streams that were not chosen.
    """
    sources = [_ENDS, _MARKS, *head_sources(), *(orphan_sources() if SURVEY in slices else ())]
    # Rooms sort before tables, so `moved_rooms` is complete by the first table.
    chosen, moved_rooms = 0, set()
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


def complete_coverage(why: str) -> list[str]:
    """A line that says why the audit became complete. `why` is empty if that was asked for."""
    return [f"Checked the whole ledger, and took nothing on trust, because {why}."] if why else []


def partial_coverage(mark: Mark, plan: Plan, slices: Sequence[int]) -> list[str]:
    since = f"{clock.to_datetime(mark.at):%Y-%m-%d %H:%M:%S} UTC"
    again = plan.events - plan.new_events
    lines = [f"Checked {counted(plan.new_events, 'new event')} since the clean audit of {since}."]
    if slices:
        numbers = ", ".join(str(number + 1) for number in slices)
        lines.append(
            f"Checked {counted(again, 'older event')} again, for "
            f"{'slice' if len(slices) == 1 else 'slices'} {numbers} of {SLICES}."
        )
    lines.append(
        f"Taken on trust from the last clean audit: {counted(mark.events - again, 'older event')} "
        f"with their projections, and {counted(mark.checkpoint.number, 'checkpoint')}. "
        "A complete audit checks them all."
    )
    return lines


def shared_coverage(parts_by_machine: Mapping[str, int]) -> list[str]:
    shares = [f"{counted(parts, 'part')} by {name}" for name, parts in parts_by_machine.items()]
    return [f"The work was shared: {', '.join(shares)}."] if len(shares) > 1 else []
