"""Decides which checkpoints to believe: the ledger's own, and those that were kept elsewhere."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from casino.proof import files
from casino.proof.checkpoints import stored
from casino.proof.checkpoints.pins import RESTORED
from casino.proof.checks.findings import Findings, UnusableError
from casino.proof.files import UNREADABLE
from casino.proof.kept import Kept
from ledger import checkpoints
from ledger.checkpoints import NO_CHECKPOINT, ChainEnd, Checkpoint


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
    _require_own_key(last, own_key, findings)


def checkpoints_since(
    checked: ChainEnd, newest: int, own_key: str | None, findings: Findings
) -> Iterator[Checkpoint]:
    """Yields the stored checkpoints after `checked`, which an earlier audit found sound."""
    if checked.number:
        found = _decoded(stored.lines(checked.number, checked.number), checked.number, findings)
        if checked not in map(ChainEnd.at, found):
            message = f"Checkpoint {checked.number} is not as an earlier audit found it."
            findings.fault("checkpoint", f"{message} {RESTORED}")
    last = None
    for last in _own_checkpoints(stored.lines(newest, checked.number + 1), findings, checked):
        yield last
    _require_own_key(last, own_key, findings)


def recheck_links(first: int, last: int, findings: Findings) -> None:
    """Checks that each stored checkpoint from `first` to `last` follows from the one before it.

    Links that lead to a checkpoint which an audit found sound show that nothing signed has changed
    since. So this leaves out the signatures, which are most of the cost.
    """
    if first > last:
        return
    end, start = NO_CHECKPOINT, max(first - 1, 1)
    for checkpoint in _decoded(stored.lines(last, start), start, findings):
        if first > 1 and checkpoint.checkpoint == start and end is NO_CHECKPOINT:
            # This checkpoint's own link is checked with the block before.
            end = ChainEnd.at(checkpoint)
        else:
            end = _follow(end, checkpoint, findings)
    if end.number != last:
        findings.fault("checkpoint", f"Checkpoint {last} is missing.")


def _own_checkpoints(
    lines: Iterable[str | bytes], findings: Findings, end: ChainEnd = NO_CHECKPOINT
) -> Iterator[Checkpoint]:
    key = None
    for checkpoint in _decoded(lines, end.number + 1, findings):
        number = checkpoint.checkpoint
        if not checkpoint.is_signed():
            findings.fault("checkpoint", f"The signature of checkpoint {number} does not match.")
            continue
        if key not in (None, checkpoint.key):
            findings.doubt("Why the signing key changed", f"at checkpoint {number}")
        end, key = _follow(end, checkpoint, findings), checkpoint.key
        yield checkpoint


def _decoded(lines: Iterable[str | bytes], number: int, findings: Findings) -> Iterator[Checkpoint]:
    """An unreadable line is reported by the number it should have, counting from `number`."""
    for line in lines:
        try:
            checkpoint = checkpoints.decode(line)
        except UNREADABLE as error:
            findings.fault("checkpoint", f"Checkpoint {number} cannot be read: {error}.")
            number += 1
        else:
            number = checkpoint.checkpoint + 1
            yield checkpoint


def _follow(end: ChainEnd, checkpoint: Checkpoint, findings: Findings) -> ChainEnd:
    if not end.leads_to(checkpoint):
        before = f"checkpoint {end.number}" if end.number else "nothing"
        message = f"Checkpoint {checkpoint.checkpoint} does not follow from {before}."
        findings.fault("checkpoint", message)
    return ChainEnd.at(checkpoint)


def _require_own_key(last: Checkpoint | None, own_key: str | None, findings: Findings) -> None:
    if last and own_key not in (None, last.key):
        message = f"Checkpoint {last.checkpoint} was not signed with this site's signing key."
        findings.fault("checkpoint", message)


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
    """Reads checkpoints that are one to a line, or broken over several.

    Heads are arrays, so a line that ends in a brace ends the checkpoint. One that was saved from a
    message may be wrapped anywhere or quoted, and have a title or a date around it. No value holds
    a space, so spaces are dropped.
    """
    count, text = 0, bytearray()
    with path.open("rb") as file:
        files.refuse_utf_16(file, str(path))
        for line in files.lines(file):
            line = b"".join(line.split()).lstrip(b">")
            if not text and b"{" not in line and not line.endswith(b"}"):
                continue
            text += line if text else line[max(line.find(b"{"), 0) :]
            if not line.endswith(b"}") and len(text) < files.MOST_LINE_BYTES:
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
