"""When Celery's beat sends this package's tasks."""

from typing import Any

SCHEDULE: dict[str, dict[str, Any]] = {}
