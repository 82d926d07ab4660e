"""The mark itself, and when an audit may start from it.

The mark is one signed row. It holds the running sums of the whole ledger, and a seal over the rows
that say where each stream stood. An audit that has any doubt of it checks everything instead.
"""

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec import Struct

from casino import __version__
from casino.proof.database.projections import PROJECTIONS
from casino.proof.files import UNREADABLE
from casino.proof.models import AuditRun, StoredMark
from casino.proof.randomness import CardCounts
from ledger import checkpoints, store
from ledger.checkpoints import ChainEnd
from ledger.codec import encode
from tables import models
from tables.models import table_states
from tables.streams.casino import CASINO

# Raise this when a check is added, or when what a mark holds changes its meaning.
FORMAT_VERSION = 6


class UnusableMarkError(Exception):
    """Says why an audit cannot start from the mark."""


class Circumstances(Struct):
    """A mark holds only as long as these stay as they were when its audit began."""

    ledger: str  # The hash of the casino's first event.
    checker: str
    restores: list[tuple[int, int]]
    failed_audits: int

    @classmethod
    def now(cls) -> "Circumstances":
        return cls(
            repr([entry.hash for entry in store.read(CASINO, 1, 1)]),
            checker_version(),
            list(models.Casino.objects.values_list("last_restore", "void_before")),
            AuditRun.objects.filter(result=AuditRun.Result.FAILED).count(),
        )


_IF_CHANGED = {
    "ledger": "the mark is that of another ledger",
    "checker": "another release left the mark",
    "restores": "the site has been restored since the last clean audit",
    "failed_audits": "an audit has failed since the last clean one",
}


class Mark(Struct, kw_only=True):
    circumstances: Circumstances
    at: int  # When its audit began.
    seal: str = ""  # The seal covers every MarkedStream row.
    events: int
    commands: int  # This counts the commands that have an AcceptedCommand row.
    chips: dict[str, int]
    cards: CardCounts
    voids: dict[str, int]
    checkpoint: ChainEnd
    signed_events: int  # This counts the events that the checkpoints cover.
    next_slice: int
    sliced_on: int  # The UTC day of the last slice or complete audit, counted from 1970.


def checker_version() -> str:
    """Changes whenever a check might give another result, or read a mark in another way."""
    shapes = [(projection.table, projection.columns) for projection in PROJECTIONS]
    return repr((__version__, FORMAT_VERSION, table_states.VERSION, shapes))


def signed(mark: Mark, key: Ed25519PrivateKey) -> StoredMark:
    text = encode(mark).decode()
    return StoredMark(id=1, text=text, signature=key.sign(_message(text)).hex())


def opened(row: StoredMark | None, key: Ed25519PrivateKey, now: Circumstances) -> Mark:
    """The mark in this row. Raises UnusableMarkError unless an audit may start from it."""
    if row is None:
        raise UnusableMarkError("there is no mark of a clean audit to start from")
    signer = checkpoints.key_name(key.public_key())
    if not checkpoints.is_signed_by(signer, str(row.signature), _message(str(row.text))):
        raise UnusableMarkError("the mark is not signed with this site's signing key")
    try:
        mark = msgspec.json.decode(row.text, type=Mark)
    except UNREADABLE:
        raise UnusableMarkError(_IF_CHANGED["checker"]) from None
    for name, reason in _IF_CHANGED.items():
        if getattr(mark.circumstances, name) != getattr(now, name):
            raise UnusableMarkError(reason)
    return mark


def _message(text: str) -> bytes:
    """The first line keeps this signature from passing for a checkpoint's or a receipt's."""
    return f"vingt-et-un audit mark\n{text}\n".encode()
