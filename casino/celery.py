"""The Celery app and its schedule."""

from typing import Any

from celery import Celery, signals
from django.conf import settings
from django.db import close_old_connections

from casino import __version__
from casino.settings.addresses import mail_is_on
from casino.settings.broker import broker_settings, forget_celery_variables
from tables.writing.tasks import TASK_EXPIRY_SECONDS

CLOCK_QUEUE, JOBS_QUEUE, ALERTS_QUEUE, WEBHOOKS_QUEUE = "clock", "jobs", "alerts", "webhooks"
MAIL_QUEUE, BOTS_QUEUE = "mail", "bots"
AUDIT_QUEUE = f"audit-{__version__}"  # A worker of another release could not check the parts.
SWEEP_SECONDS = 0.2

_PACKAGES_WITH_TASKS = [
    "tables.writing", "tables.rooms", "tables.coaching", "casino.proof", "casino.console",
    "casino.integration", "casino.tidying", "casino.management", "casino.accounts",
]  # fmt: skip


def _every(seconds: float, task: str, **options: object) -> dict[str, Any]:
    """An entry for beat. By default, a task that has not begun when the next is due is dropped."""
    return {"task": task, "schedule": seconds, "options": {"expires": seconds, **options}}


_SCHEDULE = {
    "sweep": _every(SWEEP_SECONDS, "tables.rooms.tasks.sweep", expires=TASK_EXPIRY_SECONDS),
    "rooms": _every(2, "tables.rooms.tasks.patrol_rooms"),
    "bots": _every(0.5, "tables.rooms.tasks.play_bots", expires=1),
    "logs": _every(60, "casino.tidying.tasks.tidy_logs"),
    "rollups": _every(60, "tables.writing.tasks.roll_up_past_days"),
    "chips owed": _every(60, "casino.console.tasks.store_chips_owed"),
    "daily jobs": _every(60, "casino.management.tasks.start_daily_jobs"),
    "odds": _every(2, "tables.coaching.tasks.keep_odds"),
    "returns": _every(600, "tables.coaching.tasks.watch_returns"),
    "checkpoint": _every(60, "casino.proof.tasks.checkpoint"),
    "mail": _every(10, "casino.accounts.tasks.retry_reset_mails"),
    "lost audits": _every(2, "casino.proof.tasks.restart_audits"),
}
_ALERTS_SCHEDULE = {"alerts": _every(2, "casino.console.tasks.send_alerts")}
# Webhooks have a beat of their own, so that a site without any pays nothing for them.
WEBHOOKS_SCHEDULE = {
    "webhooks": _every(
        0.25, "casino.integration.tasks.send_webhooks", expires=1, queue=WEBHOOKS_QUEUE
    )
}


def make_app() -> Celery:
    forget_celery_variables()
    # Celery's Django fix-up is left out, because it would reconnect to the database for every task,
    # five times a second.
    app = Celery("casino", set_as_current=False, fixups=[])
    app.conf.update(
        **broker_settings(),
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        task_ignore_result=True,
        task_publish_retry=False,  # If a task is lost, the next sweep sends it again.
        # Long jobs have a queue of their own, so that no hand waits on an audit.
        task_default_queue=JOBS_QUEUE,
        task_routes={
            "tables.writing.tasks.act_on_deadlines": {"queue": CLOCK_QUEUE},
            "tables.rooms.tasks.play_bots": {"queue": BOTS_QUEUE},
            "tables.rooms.tasks.*": {"queue": CLOCK_QUEUE},
            "casino.proof.spreading.check_part": {"queue": AUDIT_QUEUE},
            # A receiver that hangs must delay no clock and no checkpoint.
            "casino.console.tasks.send_alerts": {"queue": ALERTS_QUEUE},
            "casino.accounts.tasks.*": {"queue": MAIL_QUEUE if mail_is_on() else JOBS_QUEUE},
        },
        worker_enable_remote_control=False,
        beat_schedule=_SCHEDULE | (_ALERTS_SCHEDULE if settings.ALERT_URL else {}),
        timezone=settings.TIME_ZONE,
    )
    app.autodiscover_tasks(_PACKAGES_WITH_TASKS, force=True)
    return app


app = make_app()
app.set_default()


@signals.task_postrun.connect
def _drop_broken_connections(**_: Any) -> None:
    close_old_connections()
