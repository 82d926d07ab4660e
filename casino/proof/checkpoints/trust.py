"""Decides which checkpoints to believe: the ledger's own, and those that were kept elsewhere."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from casino.proof import files
from casino.proof.checkpoints.pins import RESTORED
from casino.proof.checks.findings import Findings, UnusableError
from casino.proof.files import UNREADABLE
from casino.proof.kept import Kept
from ledger import checkpoints
from ledger.chain import GENESIS
from ledger.checkpoints import Checkpoint


def trusted_checkpoints(
    own: Iterable[str | bytes],
    own_key: str | None,
    kept: Kept | None,
    findings: Findings,
) -> Iterator[Checkpoint]:
    """Yields every checkpoint with a valid signature. `own_key` is the site's key, if known.

    A checkpoint lists only the streams that moved. But it holds its predecessor's hash, so one that
    was kept vouches for all of the ledger's own before it, and so for every stream.
    """
    anchor = None
    if kept and kept.checkpoints:
        key = checkpoints.key_name(kept.public_key)
        for checkpoint in _kept_checkpoints(kept.checkpoints, key, findings):
            yield checkpoint
            if anchor is None or checkpoint.checkpoint > anchor.checkpoint:
                anchor = checkpoint
    else:
        findings.doubt(
            "That the whole history, with its checkpoints, was not rewritten or cut short: "
            "that takes a checkpoint that was kept elsewhere"
        )
    last, anchored = None, False
    for last in _own_checkpoints(own, findings):
        yield last
        if anchor and last.checkpoint == anchor.checkpoint:
            anchored = last.hash() == anchor.hash()
    if anchor and not anchored:
        message = f"Checkpoint {anchor.checkpoint}, which was kept, is not among the ledger's own."
        findings.fault("checkpoint", f"{message} {RESTORED}")
    if last and own_key not in (None, last.key):
        message = f"Checkpoint {last.checkpoint} was not signed with this site's signing key."
        findings.fault("checkpoint", message)


def _own_checkpoints(lines: Iterable[str | bytes], findings: Findings) -> Iterator[Checkpoint]:
    last, expected = None, 1
    for line in lines:
        try:
            checkpoint = checkpoints.decode(line)
        except UNREADABLE as error:
            findings.fault("checkpoint", f"Checkpoint {expected} cannot be read: {error}.")
            continue
        number = checkpoint.checkpoint
        if not checkpoint.is_signed():
            findings.fault("checkpoint", f"The signature of checkpoint {number} does not match.")
            continue
        if number != expected or checkpoint.previous != (last.hash() if last else GENESIS.hex()):
            before = f"checkpoint {last.checkpoint}" if last else "nothing"
            findings.fault("checkpoint", f"Checkpoint {number} does not follow from {before}.")
        if last and last.key != checkpoint.key:
            findings.doubt("Why the signing key changed", f"at checkpoint {number}")
        last, expected = checkpoint, number + 1
        yield checkpoint


def _kept_checkpoints(path: Path, key: str, findings: Findings) -> Iterator[Checkpoint]:
    """A file may begin with checkpoints of an earlier key, if they lead up to one of this key."""
    last = None
    for checkpoint in _read(path):
        if last and checkpoint.previous != last.hash():
            _require_key(last, key, findings)
        if checkpoint.is_signed():
            yield (last := checkpoint)
        else:
            number = checkpoint.checkpoint
            findings.fault("checkpoint", f"The signature of kept checkpoint {number} is false.")
    if last:
        _require_key(last, key, findings)


def _require_key(checkpoint: Checkpoint, key: str, findings: Findings) -> None:
    if checkpoint.key != key:
        message = f"Kept checkpoint {checkpoint.checkpoint} was not signed with that public key."
        findings.fault("checkpoint", message)


def _read(path: Path) -> Iterator[Checkpoint]:
    """Reads checkpoints that are one to a line, or pretty-printed over several.

    Heads are arrays, so a line that ends in a brace ends the checkpoint.
    """
    count, text = 0, bytearray()
    with path.open("rb") as file:
        files.refuse_utf_16(file, str(path))
        for line in files.lines(file):
            text += line
            if not line.rstrip().endswith(b"}") and len(text) < files.MOST_LINE_BYTES:
                continue
            count += 1
            try:
                yield checkpoints.decode(text)
            except UNREADABLE as error:
                raise UnusableError(
                    f"Entry {count} of {path} is no checkpoint: {error}."
                ) from error
            text.clear()
    if text or not count:
        raise UnusableError(f"{path} does not end with a whole checkpoint.")
