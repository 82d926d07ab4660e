"""When Celery's beat sends this package's tasks."""

from typing import Any

from celery.schedules import crontab

SCHEDULE: dict[str, dict[str, Any]] = {
    "checkpoint": {
        "task": "casino.proof.tasks.checkpoint",
        "schedule": 60,
        "options": {"expires": 60},
    },
    # Later tries find the night's audit done, unless its process died.
    "nightly audit": {
        "task": "casino.proof.tasks.nightly_audit",
        "schedule": crontab(hour="4", minute="*/15"),
        "options": {"expires": 3600},
    },
}
