"""Keeps the record of each audit, and lets only one run in the background."""

from contextlib import suppress
from datetime import date

from django.db import DatabaseError, IntegrityError, transaction
from django.db.models import Q, QuerySet

from casino.proof.audit import audit
from casino.proof.checking import ProgressCallback
from casino.proof.checks.findings import Findings
from casino.proof.kept import Kept
from casino.proof.models import LONGEST_SILENCE, AuditRun
from casino.proof.parallel import heartbeat
from casino.proof.randomness import report_on
from casino.proof.reporting import ledger_verdict
from ledger import clock
from ledger.codec import encode
from tables.models import Incident

HEARTBEAT_SECONDS = 1
# A background audit that is silent for this long is started again, by any worker.
SILENCE_BEFORE_A_RESTART = 20 * clock.SECOND
MOST_ATTEMPTS = 3
_FAULTS_IN_AN_INCIDENT = 3


def running() -> QuerySet[AuditRun]:
    return AuditRun.objects.filter(result=AuditRun.Result.RUNNING)


def last_finished_audit() -> AuditRun | None:
    return AuditRun.objects.filter(finished_at__isnull=False).order_by("-finished_at").first()


def register(
    origin: str,
    actor: int | None = None,
    night: date | None = None,
    kind: str = AuditRun.Kind.COMPLETE,
    reason: str = "",
) -> AuditRun | None:
    """Records a new audit. Returns None if a background one is running, or `night` has had one."""
    now = clock.now()
    alive = clock.not_passed(LONGEST_SILENCE, now)
    abandon(running().exclude(alive_at__range=alive), "Its process stopped.")
    if night:
        AuditRun.objects.filter(night=night, started_at__gt=now + clock.HOUR).update(night=None)
    try:
        with transaction.atomic():
            return AuditRun.objects.create(
                origin=origin,
                kind=kind,
                started_by_id=actor,
                reason=reason,
                started_at=now,
                alive_at=now,
                night=night,
                in_background=origin != AuditRun.Origin.COMMAND,
            )
    except IntegrityError:
        return None


def unattended() -> QuerySet[AuditRun]:
    """The background audits that no worker has taken up, or that have lost their process."""
    # The nightly job takes up its own audit.
    never_begun = Q(attempts=0) & ~Q(origin=AuditRun.Origin.NIGHTLY)
    silent = Q(alive_at__lt=clock.now() - SILENCE_BEFORE_A_RESTART)
    return running().filter(never_begun | silent, in_background=True, attempts__lt=MOST_ATTEMPTS)


def claim(run: int, attempts: int) -> bool:
    """Claims the run's next attempt. If several workers try, only one gets True."""
    unclaimed = running().filter(pk=run, attempts=attempts)
    return bool(unclaimed.update(attempts=attempts + 1, alive_at=clock.now()))


def abandon(runs: QuerySet[AuditRun], why: str) -> None:
    # Clearing `night` lets that night's audit be tried again.
    runs.update(result=AuditRun.Result.ABANDONED, summary=why, night=None)


def perform(run: AuditRun, kept: Kept | None, on_progress: ProgressCallback) -> Findings:
    def advance(done: int, total: int) -> None:
        run.events_done, run.events_total = done, total
        on_progress(done, total)

    try:
        with heartbeat(HEARTBEAT_SECONDS, lambda: _save_progress(run)):
            findings = audit(kept, advance, run.kind)
    except BaseException as error:
        with suppress(DatabaseError):
            abandon(running().filter(pk=run.pk), str(error) or "It was interrupted.")
        raise
    _finish(run, findings)
    return findings


def _finish(run: AuditRun, findings: Findings) -> None:
    run.result = AuditRun.Result.FAILED if findings.fault_count else AuditRun.Result.PASSED
    run.finished_at = run.alive_at = clock.now()
    run.kind = AuditRun.Kind.COMPLETE if findings.complete else run.kind
    run.coverage, run.voids = findings.coverage, dict(findings.voids)
    run.rounds, run.fault_count = findings.rounds, findings.fault_count
    run.listed_faults = encode(findings.faults).decode()
    run.stored_randomness = encode(report_on(findings.cards)).decode()
    run.unproved, run.summary = list(findings.unproved()), ledger_verdict(findings)
    # `abandon` may have cleared `night` meanwhile, and another run may have taken it.
    run.night = AuditRun.objects.get(pk=run.pk).night
    with transaction.atomic():
        run.save()
        if findings.fault_count:
            detail = "\n".join([run.summary, *map(str, findings.faults[:_FAULTS_IN_AN_INCIDENT])])
            Incident.objects.create(
                at=run.alive_at, kind="audit_failed", subject=str(run), detail=detail
            )


def _save_progress(run: AuditRun) -> None:
    """A heartbeat calls this, since one long stream may report no progress for minutes."""
    running().filter(pk=run.pk).update(
        alive_at=clock.now(), events_done=run.events_done, events_total=run.events_total
    )
