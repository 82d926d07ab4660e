"""What the console and the metrics ask of this package."""

from kombu.exceptions import OperationalError

from casino.celery import app
from casino.proof import runs, tasks
from casino.proof.checkpoints import key, stored
from casino.proof.checks.findings import UnusableError
from casino.proof.database.snapshot import one_snapshot
from casino.proof.export import checkpoint_lines, export_lines
from casino.proof.models import AuditRun
from casino.proof.round_check import (
    CheckResult,
    RoundCheck,
    RoundPayment,
    check_round,
    movements_of,
)

__all__ = [
    "AuditRun",
    "CheckResult",
    "RoundCheck",
    "RoundPayment",
    "UnusableError",
    "check_round",
    "checkpoint_lines",
    "export_lines",
    "last_finished_audit",
    "latest_audit",
    "movements_of",
    "one_snapshot",
    "public_key_pem",
    "start_audit",
]


def start_audit(actor: int | None) -> AuditRun | None:
    """Returns None if an audit is already running, and an abandoned run if the broker is down."""
    run = runs.register(AuditRun.Origin.CONSOLE, actor)
    if run:
        try:
            app.send_task(tasks.run_audit.name, (run.pk,))
        except OperationalError:
            runs.abandon(runs.running().filter(pk=run.pk), "The task queue could not be reached.")
            run.refresh_from_db()
    return run


def latest_audit() -> AuditRun | None:
    """The newest audit, which may still be running."""
    return AuditRun.objects.order_by("-id").first()


def last_finished_audit() -> AuditRun | None:
    return AuditRun.objects.filter(finished_at__isnull=False).order_by("-finished_at").first()


def public_key_pem() -> str:
    """Raises UnusableError if the signing key is damaged, or lost after it has been used."""
    secret = key.existing_key() if stored.newest_number() else key.existing_or_new_key()
    if secret is None:
        raise UnusableError(f"The signing key is missing from {key.key_location()}.")
    return key.to_pem(secret.public_key())
