"""A run of one stream's events as one compressed blob, and back: pack format 1.

Hashes do not compress, so a pack keeps only the one before its run and the last. Those between
are computed again on reading, which also proves that it is whole.
"""

import struct
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

import msgspec
import zstandard

from ledger.chain import Entry, link
from ledger.codec import encode

MOST_EVENTS = 1000  # Readers and triggers look no further back than this for a pack's start.
MOST_BYTES = 2**26  # The limit on a pack's uncompressed size, so a forged one cannot fill memory.
# Each event of a pack that cannot be opened is read as this type, which no codec knows.
DAMAGED = "damaged_pack"
_LEVEL = 16
_DAMAGE = (zstandard.ZstdError, msgspec.DecodeError, struct.error, TypeError, ValueError)

# The format's number, the events' types, the gaps between their times, and their payloads.
_Contents = tuple[Literal[1], list[str], list[int], list[str]]
_decode = msgspec.msgpack.Decoder(_Contents).decode


class Packed(NamedTuple):
    """One row of `ledger_pack`. `at` and `hash` are those of its last event."""

    stream: str
    first_version: int
    last_version: int
    at: int
    previous: bytes
    hash: bytes
    data: bytes


def pack(previous: bytes, run: Sequence[Entry]) -> Packed:
    """`previous` is the hash of the event before the run."""
    steps = [later - earlier for earlier, later in pairwise([0, *[each.at for each in run]])]
    contents = (1, [each.type for each in run], steps, [each.payload for each in run])
    compressor = zstandard.ZstdCompressor(_LEVEL, write_checksum=True)
    data, last = compressor.compress(msgspec.msgpack.encode(contents)), run[-1]
    return Packed(last.stream, run[0].version, last.version, last.at, previous, last.hash, data)


def unpack(packed: Packed, first: int, last: int, *, hashed: bool = True) -> list[Entry]:
    """The pack's events from version `first` to `last`.

    With `hashed=False` their hashes are empty, which is several times as fast. The checksum still
    shows damage, but a forgery goes unnoticed, as it would in an unpacked row.

    A damaged pack raises no error. It gives events of type DAMAGED, with the cause in their
    payload, for the audit to report.
    """
    stream, start = packed.stream, int(packed.first_version)
    indexes = range(max(0, int(first) - start), min(int(last) - start + 1, MOST_EVENTS))
    try:
        types, times, payloads = _columns(packed)
        hashes = _hashes(packed) if hashed else None
    except _DAMAGE as error:
        versions = f"{packed.first_version} to {packed.last_version}"
        problem = f"The pack of versions {versions} is damaged or forged: {error}."
        payload = encode({"problem": problem}).decode()
        stated = packed.last_version if isinstance(packed.last_version, int) else start
        return [
            Entry(stream, start + index, DAMAGED, packed.at, payload, packed.hash)
            for index in indexes[: max(1, stated - start + 1 - indexes.start)]
        ]
    return [
        Entry(stream, start + i, types[i], times[i], payloads[i], hashes[i] if hashes else b"")
        for i in indexes[: len(types) - indexes.start]
    ]


def version_at(packed: Packed, moment: int) -> int:
    """The last version up to `moment`. A damaged pack gives its first, so the damage is read."""
    try:
        return packed.first_version - 1 + bisect_right(_columns(packed)[1], moment)
    except _DAMAGE:
        return packed.first_version


def problem_of(damaged: Entry) -> str:
    return msgspec.json.decode(damaged.payload, type=dict[str, str])["problem"]


# A page often reads one pack several times. The key is the whole row, so nothing here goes stale.
@lru_cache(maxsize=16)
def _columns(packed: Packed) -> tuple[list[str], list[int], list[str]]:
    if not 0 < zstandard.frame_content_size(packed.data) <= MOST_BYTES:
        raise ValueError("it states an impossible size")
    text = zstandard.ZstdDecompressor().decompress(packed.data, allow_extra_data=False)
    _, types, steps, payloads = _decode(text)
    count, times = packed.last_version - packed.first_version + 1, list(accumulate(steps))
    if not 0 < count == len(types) == len(times) == len(payloads) <= MOST_EVENTS:
        raise ValueError(f"it holds {len(payloads)} events")
    if times[-1] != packed.at:
        raise ValueError("its events do not end at its time")
    return types, times, payloads


@lru_cache(maxsize=16)
def _hashes(packed: Packed) -> list[bytes]:
    stream, head, hashes = packed.stream, packed.previous, []
    events = zip(*_columns(packed), strict=True)
    for version, (kind, at, payload) in enumerate(events, packed.first_version):
        hashes.append(head := link(head, stream, version, kind, at, payload.encode()))
    if head != packed.hash:
        raise ValueError("its events do not lead to its last hash")
    return hashes
