"""Signs the heads of the streams that moved, after checking that each extends its signed head."""

import hmac
from collections.abc import Iterable
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.db import IntegrityError, transaction
from django.db.models import Sum

from casino.proof import models
from casino.proof.checkpoints import stored
from casino.proof.checkpoints.trust import trusted_checkpoints
from casino.proof.checks.findings import Fault, Findings, UnusableError
from casino.proof.checks.fold import Fold
from casino.proof.database.projections import HEADS
from casino.proof.database.snapshot import one_snapshot
from casino.proof.files import UNREADABLE
from ledger import checkpoints, clock, sql, store
from ledger.chain import GENESIS
from ledger.checkpoints import Checkpoint, StreamPosition
from ledger.codec import encode
from tables.models import Incident

# An event is dated before it is committed, and perhaps by another machine's clock.
LONGEST_COMMIT_DELAY = 5 * clock.MINUTE


class SigningRefusedError(Exception):
    """Signing would vouch for something that is not known to be true."""

    def __init__(self, subject: str, detail: str) -> None:
        super().__init__(detail)
        self.subject = subject


class TooManyEventsError(Exception):
    """There are more new events to check than the caller would wait for."""


class _MovedHead(NamedTuple):
    stream: str
    version: int
    hash: bytes
    signed_version: int
    signed_hash: bytes | None
    seal: bytes | None


def sign_checkpoint(
    *, most_events: int | None = None, new_key: bool = False, recent: bool = False
) -> Checkpoint | None:
    """Signs a checkpoint. Returns None if no stream moved, or if another worker signed first.

    A refusal is also recorded as an incident. With `recent`, it looks only at heads dated since the
    last checkpoint, so idle streams cost nothing. It still looks at them all if it has reason to
    doubt the dates.
    """
    try:
        return _sign(most_events, new_key, recent)
    except SigningRefusedError as refusal:
        Incident.report_once(
            "checkpoint_refused", refusal.subject, str(refusal), stored.newest_time()
        )
        raise


def short_checkpoint() -> models.StoredCheckpoint:
    """Returns a checkpoint with no heads, which fits in a message, and signs one if need be.

    It vouches for all the earlier ones through its predecessor's hash. It keeps its predecessor's
    date, because the next signing looks for the streams that have moved since that date.
    """
    while last := _last():
        if not last.heads:
            return models.StoredCheckpoint.objects.get(number=last.checkpoint)
        key = _key(last, new_key=False)
        _store(key, checkpoints.sign(key, last, last.at, [], 0))
    raise SigningRefusedError("checkpoints", "There is no checkpoint yet.")


def _sign(most_events: int | None, new_key: bool, recent: bool) -> Checkpoint | None:
    # The time is read before the snapshot, so that the next checkpoint looks back far enough.
    now = clock.now()
    with one_snapshot():
        last = _last()
        moves, all_counted = _recent_moves(last, now) if recent and last else None, True
        if moves is None:
            signed = models.SignedHead.objects.aggregate(sum=Sum("version", default=0))["sum"]
            moves, all_counted = _moved_heads(), signed == (last.events if last else 0)
    key = _key(last, new_key)
    rekeyed = last is not None and last.key != checkpoints.key_name(key.public_key())
    # Someone who rewrites the ledger can rewrite the SignedHead rows too. But they cannot forge a
    # row's seal, or the count of events that the last checkpoint signed.
    if rekeyed or not all_counted or not _are_sealed(key, moves):
        if most_events is not None:
            raise TooManyEventsError
        _restore_signed_heads(key)
        with one_snapshot():
            last, moves = _last(), _moved_heads()
        if not _are_sealed(key, moves):
            raise SigningRefusedError("checkpoints", "The heads last signed keep being changed.")
    if not moves and not rekeyed:
        return None
    new_events = sum(move.version - move.signed_version for move in moves)
    if most_events is not None and new_events > most_events:
        raise TooManyEventsError
    for move in moves:
        _require_extension(move)
    heads = [StreamPosition(move.stream, move.version, move.hash.hex()) for move in sorted(moves)]
    checkpoint = checkpoints.sign(key, last, now, heads, new_events)
    return checkpoint if _store(key, checkpoint) else None


def _last() -> Checkpoint | None:
    if (row := stored.newest()) is None:
        return None
    try:
        last = checkpoints.decode(row.line)
    except UNREADABLE:
        last = None
    if last is None or last.checkpoint != row.number or not last.is_signed():
        raise SigningRefusedError("checkpoints", f"Checkpoint {row.number} is damaged.")
    return last


def _key(last: Checkpoint | None, new_key: bool) -> Ed25519PrivateKey:
    try:
        key = stored.existing_or_new_key() if new_key or not last else stored.existing_key()
    except UnusableError as error:
        raise SigningRefusedError("signing key", str(error)) from error
    if key and (new_key or not last or last.key == checkpoints.key_name(key.public_key())):
        return key
    problem = "is not the one that signed the last checkpoint" if key else "is missing"
    raise SigningRefusedError(
        "signing key",
        f"The signing key {problem}. Put it in {stored.key_location()}. If it is lost, "
        "`casino checkpoint --new-key` goes on with a new one, which auditors must then fetch.",
    )


def _recent_moves(last: Checkpoint, now: int) -> list[_MovedHead] | None:
    """Returns the heads dated since `last`, or None if the dates cannot be trusted.

    The dates are in doubt if the clock went back, or if `last` should have signed an event that it
    did not.
    """
    if now < last.at:
        return None
    since = last.at - LONGEST_COMMIT_DELAY
    moves = _moved_heads(since)
    unsigned = store.read_places([(move.stream, move.signed_version + 1) for move in moves])
    are_recent = all(isinstance(first.at, int) and first.at >= since for first in unsigned.values())
    return moves if are_recent else None


def _moved_heads(since: int | None = None) -> list[_MovedHead]:
    """The heads that are not as last signed, among those dated from `since` on."""
    dated = "" if since is None else f" WHERE at >= {since:d}"
    heads = " UNION ALL ".join(
        f"SELECT {head.stream_sql} AS stream, version, hash FROM {head.table}{dated}"
        for head in HEADS
    )
    rows = sql.select(
        "SELECT h.stream, h.version, h.hash, coalesce(s.version, 0), s.hash, s.seal"
        f" FROM ({heads}) h LEFT JOIN proof_signedhead s ON s.stream = h.stream"
        " WHERE s.stream IS NULL OR s.version <> h.version OR s.hash <> h.hash"
    )
    for stream, version, *_ in rows:
        if not isinstance(version, int):
            raise SigningRefusedError(
                stream, f"The head of {stream} is damaged. Run `casino audit`."
            )
    return list(map(_MovedHead._make, rows))


def _seal(key: Ed25519PrivateKey, stream: str, version: int, hash: bytes) -> bytes:
    text = f"signed head {stream} {version} {hash!r}".encode()
    return hmac.digest(key.private_bytes_raw(), text, "sha256")[:16]


def _are_sealed(key: Ed25519PrivateKey, moves: list[_MovedHead]) -> bool:
    return all(
        move.seal == _seal(key, move.stream, move.signed_version, move.signed_hash)
        for move in moves
        if move.signed_hash is not None
    )


def _require_extension(move: _MovedHead) -> None:
    findings = Findings()
    fold = Fold(move.stream, findings, move.signed_version, move.signed_hash or GENESIS)
    for entry in store.read(move.stream, move.signed_version + 1, move.version):
        fold.follow(entry)
    reached = (fold.version, fold.hash) == (move.version, move.hash)
    if findings.faults or not reached or not move.version or fold.stream is None:
        stray = Fault("chain", "Its head is not where its events lead.", move.stream, move.version)
        raise SigningRefusedError(
            move.stream,
            f"{move.stream} does not extend version {move.signed_version}, as it was last signed. "
            f"{[*findings.faults, stray][0]} Run `casino audit`.",
        )


def _restore_signed_heads(key: Ed25519PrivateKey) -> None:
    findings = Findings()
    signed = trusted_checkpoints(stored.lines(stored.newest_number()), None, None, findings)
    heads = {head.stream: head for checkpoint in signed for head in checkpoint.heads}
    if findings.faults:
        raise SigningRefusedError("checkpoints", findings.faults[0].message)
    writes = _sealed(key, heads.values())
    with transaction.atomic():
        models.SignedHead.objects.all().delete()
        writes.flush()


def _store(key: Ed25519PrivateKey, checkpoint: Checkpoint) -> bool:
    line, writes = encode(checkpoint).decode(), _sealed(key, checkpoint.heads)
    try:
        with transaction.atomic():
            models.StoredCheckpoint.objects.create(
                number=checkpoint.checkpoint, at=checkpoint.at, line=line
            )
            writes.flush()
    except IntegrityError:
        return False
    return True


def _sealed(key: Ed25519PrivateKey, heads: Iterable[StreamPosition]) -> sql.Writes:
    writes = sql.Writes()
    for head in heads:
        row = (head.stream, head.version, bytes.fromhex(head.hash))
        writes.rows[models.SignedHead].append((*row, _seal(key, *row)))
    return writes
