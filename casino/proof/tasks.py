"""Celery tasks for checkpoints, audits and packing.

Long work goes to a child process, because it would otherwise hold the GIL against the clocks.
"""

import threading
from contextlib import suppress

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
from ledger import clock
from ledger.processes import start_command

# With several workers, each one's beat sends the task once a minute. This keeps it to one
# checkpoint.
LEAST_CHECKPOINT_INTERVAL = 55 * clock.SECOND
MOST_EVENTS_IN_THE_WORKER = 10_000

_assisting = threading.Lock()  # A worker has one assistant at a time, which takes every core.


@shared_task
def checkpoint() -> None:
    if 0 <= clock.now() - stored.newest_time() < LEAST_CHECKPOINT_INTERVAL:
        return
    try:
        with suppress(SigningRefusedError):  # It is already recorded as an incident.
            sign_checkpoint(most_events=MOST_EVENTS_IN_THE_WORKER, recent=True)
    except TooManyEventsError:
        start_command("checkpoint", "--recent").wait()


@shared_task
def checkpoint_every_stream() -> None:
    """Finds any head that was changed without getting a new date."""
    start_command("checkpoint").wait()


@shared_task
def nightly_audit() -> None:
    night, kind = timezone.localdate(), AuditRun.Kind.ROLLING
    if run := runs.register(AuditRun.Origin.NIGHTLY, night=night, kind=kind):
        run_audit(run.pk)


@shared_task
def run_audit(run: int, attempts: int = 0) -> None:
    """Starts the audit and returns at once, so that the worker can go on signing checkpoints."""
    if runs.claim(run, attempts):
        threading.Thread(target=start_command("audit", "--run", str(run)).wait, daemon=True).start()


@shared_task
def restart_audits() -> None:
    """Takes over an audit whose worker was lost."""
    for run in runs.silent_runs():
        run_audit(run.pk, run.attempts)


@shared_task
def assist_audit(queue: str) -> None:
    """Lends this machine's cores to an audit that another process leads."""
    if _assisting.acquire(blocking=False):
        threading.Thread(target=_assist, args=[queue], daemon=True).start()


def _assist(queue: str) -> None:
    try:
        start_command("audit", "--assist", queue).wait()
    finally:
        _assisting.release()


@shared_task
def nightly_packing() -> None:
    """Each worker may start one, since it is safe for several packers to run at once."""
    if settings.PACK_AFTER_DAYS:
        child = start_command("pack", "--older-than", str(settings.PACK_AFTER_DAYS), "-v0")
        threading.Thread(target=child.wait, daemon=True).start()


def start_audit(
    actor: int | None, origin: str = AuditRun.Origin.CONSOLE, reason: str = ""
) -> AuditRun | None:
    """Returns None if an audit is already running, and an abandoned run if the broker is down."""
    run = runs.register(origin, actor, reason=reason)
    if run:
        try:
            casino.celery.app.send_task(run_audit.name, (run.pk,))
        except OperationalError:
            runs.abandon(runs.running().filter(pk=run.pk), "The task queue could not be reached.")
            run.refresh_from_db()
    return run
