"""A receipt: the site's signed statement of how a round ended, and of its place in the ledger."""

import json
from collections.abc import Sequence

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec import Struct
from msgspec.structs import replace

from ledger import checkpoints, clock
from ledger.chain import Entry
from tables.blackjack.record import EndedSpot, round_record
from tables.reading.stored_rounds import steps_of

FORMAT_VERSION = 1


class SeatedSpot(EndedSpot):
    spot: int
    player: int


class Receipt(Struct, frozen=True):
    receipt: str  # The round's id.
    format_version: int
    key: str
    stream: str
    first_version: int
    version: int  # That of the round's last event, which has `hash`.
    hash: str
    ended_at: str
    status: str
    dealer: list[str]
    spots: list[SeatedSpot]
    signature: str

    def message(self) -> bytes:
        """The bytes that are signed. Their first line sets them apart from a checkpoint's."""
        fields = msgspec.to_builtins(self)
        del fields["signature"]
        body = json.dumps(fields, sort_keys=True, separators=(",", ":"))
        return f"vingt-et-un receipt {self.format_version}\n{body}\n".encode()

    def is_signed(self) -> bool:
        """Whether the key that it names signed it. The caller decides whether to trust that key."""
        return checkpoints.is_signed_by(self.key, self.signature, self.message())


def unsigned_receipt(entries: Sequence[Entry], key: str) -> Receipt:
    """`entries` run from a round's opening to its end."""
    last = entries[-1]
    record = round_record(steps_of(last.stream.removeprefix("table:"), entries))
    return Receipt(
        receipt=record["id"],
        format_version=FORMAT_VERSION,
        key=key,
        stream=last.stream,
        first_version=entries[0].version,
        version=last.version,
        hash=last.hash.hex(),
        ended_at=clock.iso(last.at),
        status=record["status"],
        dealer=record["dealer"],
        spots=[
            {"spot": seat["spot"], "player": seat["player"], **spot}
            for seat, spot in zip(record["seats"], record["spots"], strict=True)
        ],
        signature="",
    )


def sign_receipt(entries: Sequence[Entry], key: Ed25519PrivateKey) -> Receipt:
    draft = unsigned_receipt(entries, checkpoints.key_name(key.public_key()))
    return replace(draft, signature=key.sign(draft.message()).hex())
