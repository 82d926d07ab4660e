"""Checks streams against the heads that checkpoints signed. One signed head is called a pin.

A year of checkpoints does not fit in memory, and is ordered by time rather than by stream. So the
pins are sorted in a temporary SQLite file that every process can read.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from casino.proof.checks.findings import Findings
from casino.proof.checks.fold import Fold
from casino.proof.scratch import Scratch
from ledger import store
from ledger.chain import Entry
from ledger.checkpoints import Checkpoint

RESTORED = (
    "If the site was restored from a backup older than that checkpoint, or this is an export "
    "older than it, that is why."
)
_COLUMNS = ("stream", "version", "number", "hash")


@contextmanager
def pinned_heads(checkpoints: Iterable[Checkpoint]) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "pins")
        with closing(Scratch(path)) as scratch, scratch:
            scratch.create({"pin": _COLUMNS})
            rows = (
                (head.stream, head.version, checkpoint.checkpoint, head.hash)
                for checkpoint in checkpoints
                for head in checkpoint.heads
            )
            scratch.add("pin", rows)
            scratch.index("pin", _COLUMNS)
        yield path


def pinned_streams(pins: Path) -> set[str]:
    with closing(Scratch(pins)) as scratch:
        return {stream for (stream,) in scratch.execute("SELECT DISTINCT stream FROM pin")}


def pins_between(pins: Path | bytes, since: str, until: str | None) -> bytes:
    """The pins of the streams in this range, as a database that can be sent to another machine."""
    condition, names = _between(since, until)
    with closing(Scratch(pins)) as scratch:
        scratch.execute("ATTACH ':memory:' AS part")
        scratch.execute(f"CREATE TABLE part.pin AS SELECT * FROM main.pin WHERE {condition}", names)
        scratch.execute("CREATE INDEX part.place ON pin (stream, version)")
        return scratch.serialize(name="part")


class Pins:
    def __init__(self, pins: Path | bytes) -> None:
        self._scratch = Scratch(pins)

    def close(self) -> None:
        self._scratch.close()

    def checking(self, fold: Fold, entries: Iterable[Entry]) -> Iterator[Entry]:
        """Yields the entries, and checks the fold against each pin on the way.

        Only the first mismatch is reported, since the others follow from it.
        """
        pins = self._scratch.execute(
            "SELECT version, hash, number FROM pin WHERE stream = ? ORDER BY version, number",
            [fold.name],
        )
        pin, agreed = next(pins, None), 0  # Every pin up to version `agreed` has matched.
        start = fold.version  # A fold that goes on from an earlier audit starts above 0.
        for entry in chain([None], entries):
            if entry:
                yield entry
            while pin and pin[0] <= fold.version:
                version, signed, number = pin
                if _hash_at(version, fold, start) == bytes.fromhex(signed):
                    pin = next(pins, None)
                    agreed = agreed if pin and pin[0] == version else version
                    continue
                message = (
                    f"This is not the history that checkpoint {number} signed: it has been "
                    f"rewritten somewhere from version {agreed + 1} to {version}. {RESTORED}"
                )
                fold.fault("checkpoint", message, version)
                pin = None
        fold.findings.signed_events += agreed
        if pin and not fold.version:
            _report_missing(fold.name, pin[2], fold.findings)
        elif pin:
            message = (
                f"The stream ends at version {fold.version}, but checkpoint {pin[2]} signed "
                f"version {pin[0]}: its tail has been cut off. {RESTORED}"
            )
            fold.fault("checkpoint", message, fold.version + 1)

    def report_missing_streams(
        self, since: str, until: str | None, seen: Collection[str], findings: Findings
    ) -> None:
        """Reports the streams in this range that were signed, but are no longer in the ledger."""
        condition, names = _between(since, until)
        query = f"SELECT stream, min(number) FROM pin WHERE {condition} GROUP BY stream"
        for stream, number in self._scratch.execute(query, names):
            if stream not in seen:
                _report_missing(stream, number, findings)


def _between(since: str, until: str | None) -> tuple[str, list[str]]:
    if until is None:
        return "stream >= ?", [since]
    return "stream >= ? AND stream < ?", [since, until]


def _hash_at(version: int, fold: Fold, start: int) -> bytes | None:
    """The stream's hash at `version`. One from before the fold's start is read from the ledger."""
    if version < start:
        return next((entry.hash for entry in store.read(fold.name, version, version)), None)
    return fold.hash if version == fold.version else None


def _report_missing(stream: str, number: int, findings: Findings) -> None:
    message = f"Checkpoint {number} signed this stream, which is gone. {RESTORED}"
    findings.fault("checkpoint", message, stream, 1)
