"""Celery tasks and daily jobs for checkpoints, audits and packing.

Long work goes to a child process, because it would otherwise hold the GIL against the clocks.
"""

from contextlib import suppress
from functools import partial

from celery import shared_task
from django.conf import settings
from django.utils import timezone
from kombu.exceptions import OperationalError

import casino.celery  # This imports us before its `app` exists, so `app` is looked up on use.
from casino.proof import runs
from casino.proof.checkpoints import stored
from casino.proof.checkpoints.signing import (
    SigningRefusedError,
    TooManyEventsError,
    sign_checkpoint,
)
from casino.proof.models import AuditRun
from casino.proof.parallel import in_background, in_child
from ledger import clock
from ledger.packing import pack_up_to
from tables.writing.pacing import giving_way

# With several workers, each one's beat sends the task once a minute. This keeps it to one
# checkpoint.
LEAST_CHECKPOINT_INTERVAL = 55 * clock.SECOND
MOST_EVENTS_IN_THE_WORKER = 10_000


@shared_task
def checkpoint() -> None:
    if 0 <= clock.now() - stored.newest_time() < LEAST_CHECKPOINT_INTERVAL:
        return
    try:
        _sign(recent=True, most_events=MOST_EVENTS_IN_THE_WORKER)
    except TooManyEventsError:
        in_child(partial(_sign, recent=True))


def checkpoint_every_stream() -> None:
    """Signs a checkpoint from every head, which finds any that changed without a new date."""
    _sign(recent=False)


def _sign(*, recent: bool, most_events: int | None = None) -> None:
    with suppress(SigningRefusedError):  # The refusal is already recorded as an incident.
        sign_checkpoint(most_events=most_events, recent=recent)


def nightly_audit() -> bool:
    """Runs today's audit, and returns whether it is done. It is not if another is in the way."""
    night, kind = timezone.localdate(), AuditRun.Kind.ROLLING
    run = runs.register(AuditRun.Origin.NIGHTLY, night=night, kind=kind)
    if run and runs.claim(run.pk, 0):
        _perform(run.pk)
    return AuditRun.objects.filter(night=night, finished_at__isnull=False).exists()


@shared_task
def run_audit(run: int, attempts: int = 0) -> None:
    if runs.claim(run, attempts):
        in_background(_perform, run)


def _perform(run: int) -> None:
    if waiting := runs.running().filter(pk=run).first():
        runs.perform(waiting, None, lambda done, total: None)


@shared_task
def restart_audits() -> None:
    """Takes over an audit whose worker or task was lost.

    Without Redis, this is how every audit that a request asks for starts, since a task cannot reach
    another process.
    """
    for run in runs.unattended():
        run_audit(run.pk, run.attempts)


def nightly_packing() -> None:
    if settings.PACK_AFTER_DAYS:
        pack_up_to(clock.now() - settings.PACK_AFTER_DAYS * clock.DAY, giving_way)


def start_audit(
    actor: int | None, origin: str = AuditRun.Origin.CONSOLE, reason: str = ""
) -> AuditRun | None:
    """Queues an audit. Returns None if one is running, or an abandoned run if Redis is down."""
    run = runs.register(origin, actor, reason=reason)
    if run:
        try:
            casino.celery.app.send_task(run_audit.name, (run.pk,))
        except OperationalError:
            runs.abandon(runs.running().filter(pk=run.pk), "The task queue could not be reached.")
            run.refresh_from_db()
    return run
