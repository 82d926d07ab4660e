"""Checkpoints: signed lists of the version and hash that streams had reached.

Each checkpoint includes the hash of the one before it. This is format version 1.
"""

from hashlib import sha256
from typing import Annotated, NamedTuple

import msgspec
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from msgspec import Meta, Struct
from msgspec.structs import replace

from ledger.chain import GENESIS

FORMAT_VERSION = 1

Digest = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
Count = Annotated[int, Meta(ge=1, le=2**63 - 1)]


class StreamPosition(Struct, frozen=True, array_like=True, gc=False):
    stream: Annotated[str, Meta(pattern=r"\A[!-~]+\Z")]
    version: Count
    hash: Digest


class Checkpoint(Struct, frozen=True, forbid_unknown_fields=True):
    checkpoint: Count  # Checkpoints are numbered from 1.
    format_version: int
    at: Count
    previous: Digest
    key: Digest
    events: Count  # The number of events that this checkpoint and the earlier ones cover.
    heads: list[StreamPosition]
    signature: Annotated[str, Meta(pattern=r"\A[0-9a-f]{128}\Z")] | None = None

    def __post_init__(self) -> None:
        if self.format_version != FORMAT_VERSION:
            raise ValueError(
                f"it has format version {self.format_version}, and this release knows only "
                f"version {FORMAT_VERSION}"
            )

    def message(self) -> bytes:
        """The bytes that are signed.

        They are built from the values, so reformatting the JSON does not break the signature.
        """
        lines = [f"vingt-et-un checkpoint {self.format_version}"]
        lines += map(str, (self.checkpoint, self.at, self.previous, self.key, self.events))
        lines += [f"{head.stream} {head.version} {head.hash}" for head in self.heads]
        return "\n".join([*lines, ""]).encode()

    def hash(self) -> str:
        return sha256(self.message()).hexdigest()

    def is_signed(self) -> bool:
        """Whether `key` signed the checkpoint. The caller decides whether to trust that key."""
        return is_signed_by(self.key, self.signature or "", self.message())


class ChainEnd(NamedTuple):
    """The last checkpoint of a chain. The default stands for a chain that is still empty."""

    number: int = 0
    hash: str = GENESIS.hex()

    @classmethod
    def at(cls, checkpoint: Checkpoint | None) -> "ChainEnd":
        return cls(checkpoint.checkpoint, checkpoint.hash()) if checkpoint else cls()

    def leads_to(self, checkpoint: Checkpoint) -> bool:
        return (checkpoint.checkpoint, checkpoint.previous) == (self.number + 1, self.hash)


NO_CHECKPOINT = ChainEnd()
decode = msgspec.json.Decoder(Checkpoint).decode


def key_name(key: Ed25519PublicKey) -> str:
    return key.public_bytes_raw().hex()


def is_signed_by(key: str, signature: str, message: bytes) -> bool:
    """`key` is a public key. Both it and `signature` are written in hex."""
    try:
        public_key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(key))
        public_key.verify(bytes.fromhex(signature), message)
    except (InvalidSignature, ValueError):
        return False
    return True


def sign(
    key: Ed25519PrivateKey,
    last: Checkpoint | None,
    at: int,
    heads: list[StreamPosition],
    new_events: int,
) -> Checkpoint:
    number, previous = ChainEnd.at(last)
    name, events = key_name(key.public_key()), (last.events if last else 0) + new_events
    draft = Checkpoint(number + 1, FORMAT_VERSION, at, previous, name, events, heads)
    return replace(draft, signature=key.sign(draft.message()).hex())
