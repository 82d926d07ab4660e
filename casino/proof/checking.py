"""The one checker behind `audit` and `verify`, which differ only in where the events come from."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

from casino.proof.checkpoints.pins import Pins, pins_between
from casino.proof.checks.books import Books
from casino.proof.checks.findings import Findings
from casino.proof.checks.fold import Fold
from casino.proof.checks.room_ties import SeenTies
from casino.proof.checks.streams import check_stream
from casino.proof.checks.transfers import SeenTransfers
from casino.proof.receipts.format import Receipt
from casino.proof.receipts.matching import ReceiptMatcher
from casino.proof.scratch import Scratch
from ledger import clock
from ledger.chain import Entry

# A callback is given the work done so far, and the total.
ProgressCallback: TypeAlias = Callable[[int, int], object]


class AuditContext(NamedTuple):
    pins: Path | bytes
    receipts: Sequence[Receipt]
    salt: bytes
    watched: frozenset[int] = frozenset()

    def for_streams(self, since: str, until: str | None) -> "AuditContext":
        """Returns a copy that can be sent to another machine, with the pins of these streams."""
        return self._replace(pins=pins_between(self.pins, since, until))


class PartReport(NamedTuple):
    findings: Findings
    books: Books


def check_part(
    context: AuditContext,
    names: tuple[str, str | None],
    streams: Iterable[tuple[Fold, Iterable[Entry]]],
    findings: Findings,
) -> PartReport:
    """Checks one part. `streams` must be all those from `names[0]` up to `names[1]`."""
    books, seen = Books(context.salt, context.watched), set()
    receipts = ReceiptMatcher(context.receipts, *names)
    with closing(Pins(context.pins)) as pins:
        for fold, entries in streams:
            check_stream(fold, pins.checking(fold, receipts.watching(fold.name, entries)), books)
            books.chips.update(fold.chips)
            findings.streams += fold.version != 0
            seen.add(fold.name)
        pins.report_missing_streams(*names, seen, findings)
    receipts.report(findings)
    return PartReport(findings, books)


def check_ledger(
    check_parts: Callable[[AuditContext], Iterator[PartReport]],
    pins: Path,
    receipts: Sequence[Receipt],
    findings: Findings,
    books: Books,
) -> None:
    """Checks every part, adding it to the books, and then what the streams must agree on."""
    context = partial(AuditContext, pins, receipts, secrets.token_bytes(16))
    with closing(Scratch()) as scratch:
        transfers, ties = SeenTransfers(scratch), SeenTies(scratch)
        for part_report in check_parts(context()):
            findings.include(part_report.findings)
            books.include(part_report.books)
            transfers.add(part_report.books.transfers)
            ties.add(part_report.books.ties)
        transfers.report_repeats(findings)
        ties.report(findings)
    books.report_totals(findings)
    if uneven := books.uneven_buckets():
        closer_look = Books(watched=uneven)
        for part_report in check_parts(context(uneven)):
            closer_look.include(part_report.books)
        closer_look.report_payments(findings)
    ties.report_results(findings)
    if books.restored_at is not None and findings.found("checkpoint"):
        findings.doubt(
            f"What was lost when the site was restored from a backup, {_when(books.restored_at)}: "
            "checkpoints signed between that backup and then rightly do not match"
        )


def _when(at: int) -> str:
    try:
        return f"at {clock.iso(at)}"
    except OverflowError:
        return "at an impossible date"
