"""Checks the whole ledger in the database, and every projection."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain

from casino.proof import parallel
from casino.proof.checking import (
    AuditContext,
    PartReport,
    ProgressCallback,
    check_ledger,
    check_part,
)
from casino.proof.checkpoints import key, stored
from casino.proof.checkpoints.pins import pinned_heads
from casino.proof.checkpoints.trust import trusted_checkpoints
from casino.proof.checks.books import Books
from casino.proof.checks.findings import Findings
from casino.proof.checks.fold import Fold
from casino.proof.database.accepted_commands import KEY_RANGES, KeyRange, stray_accepted_commands
from casino.proof.database.plan import Part, Plan, cut_ledger
from casino.proof.database.projections import Difference, report
from casino.proof.database.reconciling import Reconciler
from casino.proof.database.snapshot import one_snapshot
from casino.proof.kept import Kept, genuine_receipts
from ledger.checkpoints import key_name


def audit(
    kept: Kept | None = None, on_progress: ProgressCallback = lambda done, total: None
) -> Findings:
    findings = Findings()
    # Note the newest checkpoint before cutting the ledger, so that none signs an event past the
    # cut.
    newest, site_key = stored.newest_number(), key.existing_key()
    if newest and site_key is None:
        findings.doubt(f"Who signed the checkpoints: there is no key in {key.key_location()}")
    own_key = key_name(site_key.public_key()) if site_key else None
    with (
        pinned_heads(trusted_checkpoints(stored.lines(newest), own_key, kept, findings)) as pins,
        cut_ledger(with_projections=True) as plan,
    ):
        check_parts = partial(_check_parts, plan, on_progress)
        check_ledger(check_parts, pins, genuine_receipts(kept, findings), findings)
    return findings


def _check_parts(
    plan: Plan, on_progress: ProgressCallback, context: AuditContext
) -> Iterator[PartReport]:
    jobs: Iterator[Part | KeyRange] = chain(plan, () if context.watched else KEY_RANGES)
    done = 0
    on_progress(done, plan.events)
    for part_report in parallel.run(partial(_check, context), jobs, plan.process_count()):
        done += part_report.findings.events
        on_progress(done, plan.events)
        yield part_report


def _check(context: AuditContext, job: Part | KeyRange) -> PartReport:
    auditor = _Auditor(findings := Findings())
    if isinstance(job, KeyRange):
        for strays in stray_accepted_commands(job):
            auditor.act(strays)
        return PartReport(findings, Books())
    streams = ((auditor.fold(name), entries) for name, entries in job.streams())
    part_report = check_part(context, (job.since, job.until), streams, findings)
    auditor.finish()
    return part_report


class _Auditor(Reconciler):
    def guard(self, folds: Sequence[Fold]) -> AbstractContextManager[object]:
        return one_snapshot()

    def act(self, found: Sequence[Difference]) -> None:
        report(found, self.findings)
