"""Divides what is old into slices, of which the nightly audit checks the next.

A stream belongs to one slice for good, and is checked from its start with all of its projections.
"""

from collections.abc import Collection, Iterator
from zlib import crc32

from casino.proof.marks.mark import Mark

# The nightly audits must cover the whole ledger in 30 nights. This leaves two to spare.
SLICES = 28
# This slice also looks for rows that belong to no stream, which takes a pass over their tables.
SURVEY = 0
_CHECKPOINTS_IN_A_BLOCK = 1000


def slices_due(mark: Mark, today: int) -> list[int]:
    """One for each day since the last, so that a night that was missed is made up at the next."""
    count = min(max(today - mark.sliced_on, 1), SLICES)
    return [(mark.next_slice + step) % SLICES for step in range(count)]


def slice_of(stream: str) -> int:
    return crc32(stream.encode()) % SLICES


def checkpoint_blocks(slices: Collection[int], last: int) -> Iterator[tuple[int, int]]:
    """The first and last number of each run of checkpoints in these slices."""
    for block, first in enumerate(range(1, last + 1, _CHECKPOINTS_IN_A_BLOCK)):
        if block % SLICES in slices:
            yield first, min(first + _CHECKPOINTS_IN_A_BLOCK - 1, last)
