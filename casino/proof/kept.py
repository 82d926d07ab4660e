"""The checkpoints and receipts that were kept away from the site, as evidence against it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from casino.proof.checks.findings import Findings
from casino.proof.receipts.format import Receipt, check_signature


class Kept(NamedTuple):
    public_key: Ed25519PublicKey
    checkpoints: Path | None
    receipts: Sequence[Receipt]


def genuine_receipts(kept: Kept | None, findings: Findings) -> list[Receipt]:
    """A receipt that the key did not sign is a fault, and says nothing about the ledger."""
    if kept is None:
        return []
    return [each for each in kept.receipts if check_signature(each, kept.public_key, findings)]
