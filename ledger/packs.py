"""A run of one stream's events as one compressed blob, and back: pack format 1.

Hashes do not compress, so a pack keeps only the one before its run and the last. Those between
are computed again whenever it is opened, which also proves that it is whole.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

import msgspec
import zstandard

from ledger.chain import Entry, link
from ledger.codec import encode

MOST_EVENTS = 1000  # Readers and triggers look no further back than this for a pack's start.
MOST_BYTES = 2**26  # Before compression. A forged pack cannot ask for more memory than this.
# Each event of a pack that cannot be opened is read as this type, which no codec knows.
DAMAGED = "damaged_pack"
_LEVEL = 12

# The format's number, the types, each time less the one before, and the payloads.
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


@lru_cache(maxsize=32)  # The key is the whole row, so a pack that changes is opened afresh.
def unpack(packed: Packed) -> Sequence[Entry]:
    """A pack's events. Like a damaged row, a damaged pack is read without error.

    It then gives events of type DAMAGED, with the cause in their payload, for the audit to name.
    """
    try:
        return _events(packed)
    except (zstandard.ZstdError, msgspec.DecodeError, TypeError, ValueError) as error:
        stream, first, last, at, _, last_hash, _ = packed
        problem = f"The pack of versions {first} to {last} is damaged or forged: {error}."
        payload = encode({"problem": problem}).decode()
        count = last - first + 1 if isinstance(last - first, int) else 1
        return [
            Entry(stream, first + index, DAMAGED, at, payload, last_hash)
            for index in range(max(1, min(count, MOST_EVENTS)))
        ]


def problem_of(damaged: Entry) -> str:
    return msgspec.json.decode(damaged.payload, type=dict[str, str])["problem"]


def _events(packed: Packed) -> list[Entry]:
    if not 0 < zstandard.frame_content_size(packed.data) <= MOST_BYTES:
        raise ValueError("it states an impossible size")
    text = zstandard.ZstdDecompressor().decompress(packed.data, allow_extra_data=False)
    _, types, steps, payloads = _decode(text)
    if not 0 < len(types) == packed.last_version - packed.first_version + 1 <= MOST_EVENTS:
        raise ValueError(f"it holds {len(types)} events")
    times = list(accumulate(steps))
    if not all(-(2**63) <= at < 2**63 for at in times):
        raise ValueError("it holds an impossible time")
    stream, head, entries = packed.stream, packed.previous, []
    versions = range(packed.first_version, packed.last_version + 1)
    for version, kind, at, payload in zip(versions, types, times, payloads, strict=True):
        head = link(head, stream, version, kind, at, payload.encode())
        entries.append(Entry(stream, version, kind, at, payload, head))
    if (head, times[-1]) != (packed.hash, packed.at):
        raise ValueError("its events do not lead to its last hash and time")
    return entries
