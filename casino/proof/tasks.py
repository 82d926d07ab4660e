"""Celery tasks for checkpoints and audits.

Long work goes to a child process, because a worker may share the web process's GIL.
"""

import subprocess
import threading
from contextlib import suppress

from celery import shared_task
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
from ledger import clock, processes

# With several workers, each one's beat sends the task once a minute. This keeps it to one
# checkpoint.
LEAST_CHECKPOINT_INTERVAL = 55 * clock.SECOND
MOST_EVENTS_IN_THE_WORKER = 10_000


@shared_task
def checkpoint() -> None:
    if 0 <= clock.now() - stored.newest_time() < LEAST_CHECKPOINT_INTERVAL:
        return
    try:
        with suppress(SigningRefusedError):  # It is already recorded as an incident.
            sign_checkpoint(most_events=MOST_EVENTS_IN_THE_WORKER, recent=True)
    except TooManyEventsError:
        _start("checkpoint", "--recent").wait()


@shared_task
def checkpoint_every_stream() -> None:
    """Finds any head that was changed without getting a new date."""
    _start("checkpoint").wait()


@shared_task
def nightly_audit() -> None:
    if run := runs.register(AuditRun.Origin.NIGHTLY, night=timezone.localdate()):
        run_audit(run.pk)


@shared_task
def run_audit(run: int) -> None:
    """Starts the audit and returns at once, so that the worker can go on signing checkpoints."""
    child = _start("audit", "--run", str(run))
    threading.Thread(target=child.wait, daemon=True).start()


def start_audit(actor: int | None) -> AuditRun | None:
    """Returns None if an audit is already running, and an abandoned run if the broker is down."""
    run = runs.register(AuditRun.Origin.CONSOLE, actor)
    if run:
        try:
            casino.celery.app.send_task(run_audit.name, (run.pk,))
        except OperationalError:
            runs.abandon(runs.running().filter(pk=run.pk), "The task queue could not be reached.")
            run.refresh_from_db()
    return run


def _start(*arguments: str) -> "subprocess.Popen[bytes]":
    command = [
        *processes.PYTHON,
        "-c",
        "from casino.management.cli import main; main()",
        *arguments,
    ]
    return processes.start(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
