"""The mark's row for each stream: how they are sealed, read and replaced."""

import hmac
from collections.abc import Iterable
from hashlib import blake2b
from itertools import islice

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.db import transaction

from casino.proof.checks.fold import StreamMark
from casino.proof.files import UNREADABLE
from casino.proof.marks.mark import Mark, UnusableMarkError, signed
from casino.proof.models import MarkedStream, StoredMark
from ledger import sql
from ledger.codec import encode
from tables.writing.pacing import delete_in_steps, giving_way

ALTERED = "the mark's rows are not those that were signed"
_ROWS_PER_WRITE = 1000

_decode = msgspec.json.Decoder(StreamMark).decode


class Seal:
    """A keyed sum over rows. It changes if any is altered, added, removed or put back as it was.

    Being a sum, it follows a change of a few rows without the rest being read again.
    """

    def __init__(self, key: Ed25519PrivateKey) -> None:
        self._secret = hmac.digest(key.private_bytes_raw(), b"audit mark's seal", "sha256")
        self._keyed = blake2b(key=self._secret, digest_size=32)
        self.total = 0

    def add(self, stream: str, stamp: str, digest: str) -> int:
        """Adds a row to the sum, and returns what it added to `total`."""
        term = self._keyed.copy()
        term.update(f"{stream}\0{stamp}\0{digest}".encode())
        self.total += (value := int.from_bytes(term.digest()))
        return value

    def text(self) -> str:
        """Hides the sum, since sums that were seen could be combined into a forgery."""
        return hmac.digest(self._secret, b"%d" % self.total, "sha256").hex()


def row_for(stream: str, stamp: str, mark: StreamMark) -> sql.Values:
    text = encode(mark).decode()
    return stream, stamp, _digest(text), text


def read_mark(stream: str, digest: str) -> StreamMark:
    """The row must match `digest`, since the seal covers the digest and not the row's text."""
    for (text,) in sql.fetch("SELECT text FROM proof_markedstream WHERE stream = %s", [stream]):
        if _digest(str(text)) == digest:
            try:
                return _decode(text)
            except UNREADABLE:
                break
    raise UnusableMarkError(ALTERED)


def leave(
    mark: Mark,
    key: Ed25519PrivateKey,
    rows: Iterable[sql.Values],
    seal: Seal,
    replacing: StoredMark | None,
) -> None:
    """Stores a mark with the rows that it changes. `seal` holds the rows that stay.

    The rows go in short transactions, and the mark last. If that is cut short, or another audit
    writes at the same time, the seal does not match and the next audit is complete.
    """
    if replacing is None:
        withdraw()
        delete_in_steps(MarkedStream.objects.all())
    elif not StoredMark.objects.filter(signature=replacing.signature).delete()[0]:
        return  # Another audit has since left its own mark, or found a fault.
    waiting, writes = iter(rows), sql.Writes()
    while page := list(islice(waiting, _ROWS_PER_WRITE)):
        for stream, stamp, digest, _ in page:
            seal.add(stream, stamp, digest)
        writes.rows[MarkedStream] = page
        with giving_way(), transaction.atomic():
            writes.flush()
    mark.seal = seal.text()
    row = signed(mark, key)
    writes.rows[StoredMark] = [(row.id, row.text, row.signature)]
    writes.flush()


def withdraw() -> None:
    StoredMark.objects.all().delete()


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=20).hexdigest()
