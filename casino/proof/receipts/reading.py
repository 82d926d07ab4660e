"""Reads a receipt that a player kept, and checks who signed it."""

from codecs import BOM_UTF8
from pathlib import Path

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from msgspec import Struct

from casino.proof import files
from casino.proof.checks.findings import Findings, UnusableError
from casino.proof.receipts.format import FORMAT_VERSION, Receipt
from ledger.checkpoints import key_name
from ledger.codec import require_plain_keys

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
