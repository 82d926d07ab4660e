"""Audits one part of the plan. It needs nothing but the database, so any machine can do it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from casino.proof.checking import AuditContext, PartReport, check_part
from casino.proof.checks.findings import Findings
from casino.proof.checks.fold import Fold
from casino.proof.checks.transfers import SeenTransfer
from casino.proof.database.plan import Part
from casino.proof.database.projections import Difference, report
from casino.proof.database.reconciling import Reconciler
from casino.proof.database.snapshot import one_snapshot
from casino.proof.marks.bookmarks import holding_to, mark_of, take_bookmark
from casino.proof.marks.rows import row_for
from ledger import sql
from ledger.chain import Entry
from ledger.sql import Values
from ledger.wallets.stream import wallet_stream


class AuditedPart(NamedTuple):
    report: PartReport
    marked_streams: list[Values]  # Rows for the next mark, if the whole audit is clean.
    commands: int


def audit_part(context: AuditContext, part: Part) -> AuditedPart:
    auditor, marked = _Auditor(findings := Findings()), []

    def streams() -> Iterator[tuple[Fold, Iterable[Entry]]]:
        for name, entries in part.streams():
            cut = part.cuts[name]
            fold = auditor.fold(name, cut.mark)
            fold.on_rest = take_bookmark
            yield fold, holding_to(cut.mark, fold, cut.version, entries) if cut.mark else entries
            if fold.version and not findings.fault_count:
                marked.append(row_for(name, cut.stamp, mark_of(fold)))

    part_report = check_part(context, (part.since, part.until), streams(), findings)
    for cut in part.cuts.values():
        # The audit's books start from the mark's totals, which already include these chips.
        if cut.mark:
            part_report.books.chips.subtract(cut.mark.chips)
    auditor.finish()
    return AuditedPart(part_report, marked, auditor.commands)


class _Auditor(Reconciler):
    def guard(self, folds: Sequence[Fold]) -> AbstractContextManager[object]:
        return one_snapshot()

    def act(self, found: Sequence[Difference]) -> None:
        report(found, self.findings)


def stored_like(transfers: Sequence[SeenTransfer]) -> list[SeenTransfer]:
    """Every transfer in the projection that has the reference of one of these."""
    if not transfers:
        return []
    rows = sql.select(
        "SELECT reference, player_id, version FROM ledger_transfer WHERE reference {keys}",
        [reference for reference, _, _ in transfers],
    )
    return [(reference, wallet_stream(player), version) for reference, player, version in rows]
