"""A stored event and the hash that ties it to the one before: format version 1."""

from functools import lru_cache
from hashlib import sha256
from struct import Struct
from typing import NamedTuple

FORMAT_VERSION = 1
GENESIS = bytes(32)

# Each field is hashed as its length in four bytes, then its own bytes. An integer takes eight
# bytes. Lengths and integers are big-endian.
_start = Struct(">IqI").pack(8, FORMAT_VERSION, 32)
_version = Struct(">Iq").pack
_time_and_length = Struct(">IqI").pack


class Entry(NamedTuple):
    """One row of the ledger."""

    stream: str
    version: int
    type: str
    at: int
    payload: str
    hash: bytes


@lru_cache(maxsize=8192)
def _text(text: str) -> bytes:
    encoded = text.encode()
    return len(encoded).to_bytes(4) + encoded


def link(previous: bytes, stream: str, version: int, kind: str, at: int, payload: bytes) -> bytes:
    """The hash of an event, which covers `previous`, the hash of the event before it."""
    fields = (
        _start,
        previous,
        _text(stream),
        _version(8, version),
        _text(kind),
        _time_and_length(8, at, len(payload)),
        payload,
    )
    return sha256(b"".join(fields)).digest()
