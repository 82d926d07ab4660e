"""A receipt: how it is written and signed, and how one that a player kept is read."""

import json
from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from msgspec import Struct
from msgspec.structs import replace

from casino.proof import files
from casino.proof.checks.findings import Findings, UnusableError
from ledger import checkpoints, clock
from ledger.chain import Entry
from ledger.checkpoints import key_name
from ledger.codec import require_plain_keys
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
    version: int  # The version and the hash are those of the round's last event.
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
        """Whether `key` signed the receipt. The caller decides whether to trust that key."""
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


MOST_RECEIPT_BYTES = 2**20


class _Opening(Struct):
    receipt: str
    format_version: int


def is_receipt(path: Path) -> bool:
    try:
        msgspec.json.decode(_text(path), type=_Opening)
    except files.UNREADABLE:
        return False
    return True


def read_receipt(path: Path) -> Receipt:
    try:
        text = _text(path)
        if (version := msgspec.json.decode(text, type=_Opening).format_version) != FORMAT_VERSION:
            raise UnusableError(
                f"This receipt has format version {version}, and this release knows only "
                f"version {FORMAT_VERSION}. Check it with a later release."
            )
        receipt = msgspec.json.decode(text, type=Receipt)
        require_plain_keys(text.decode(), receipt)
    except files.UNREADABLE as error:
        raise UnusableError(f"{path} is not a receipt: {error}.") from error
    return receipt


def check_signature(receipt: Receipt, key: Ed25519PublicKey, findings: Findings) -> bool:
    if not receipt.is_signed():
        problem = "has been changed since it was signed, or its signature is false"
    elif receipt.key != key_name(key):
        problem = "was not signed with that public key"
    else:
        return True
    findings.fault("receipt", f"The receipt for round {receipt.receipt} {problem}.")
    return False


def _text(path: Path) -> bytes:
    with path.open("rb") as file:
        files.refuse_utf_16(file, str(path))
        return file.read(MOST_RECEIPT_BYTES).removeprefix(BOM_UTF8)
