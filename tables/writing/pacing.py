"""Keeps long jobs from shutting a running site out of SQLite's one write lock.

SQLite keeps no queue for that lock. A process that wants it sleeps for about as long as it has
already waited, and then tries again. So a job that goes straight from one transaction to the next
would hold the lock every time that the site tried.
"""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from ledger import clock
from tables.models import Heartbeat
from tables.writing import writer
from tables.writing.messages import BUSY, Request, WriteResult

_LONGEST_SLEEP_SECONDS = 0.1  # SQLite never sleeps longer than this between tries.
_MARGIN_SECONDS = 0.005
_REQUESTS_PER_STEP = 64
_ROWS_PER_DELETE = 500


@contextmanager
def giving_way() -> Iterator[None]:
    """Wraps one short transaction of a long job, and then pauses so that the site can write."""
    started = time.monotonic()
    yield
    held = time.monotonic() - started
    if connection.vendor == "sqlite" and not connection.in_atomic_block and _site_is_running():
        time.sleep(min(held, _LONGEST_SLEEP_SECONDS) + _MARGIN_SECONDS)


def submit_in_steps(requests: Sequence[Request]) -> list[WriteResult]:
    """Submits many requests, a few at a time. Locked tables are waited for after all the rest."""
    answers = []
    for start in range(0, len(requests), _REQUESTS_PER_STEP):
        with giving_way():
            answers += writer.submit(requests[start : start + _REQUESTS_PER_STEP], wait=False)
    late = iter(writer.submit([a.request for a in answers if a.request and a.refusal == BUSY]))
    return [next(late) if answer.refusal == BUSY else answer for answer in answers]


def delete_in_steps(rows: QuerySet[Any], stop_at: float = math.inf) -> bool:
    """Returns False if it stopped early, because the monotonic clock had reached `stop_at`."""
    while keys := list(rows.values_list("pk", flat=True)[:_ROWS_PER_DELETE]):
        with giving_way():
            rows.filter(pk__in=keys).delete()
        if time.monotonic() >= stop_at:
            return False
    return True


def _site_is_running() -> bool:
    return Heartbeat.objects.filter(beat_at__gt=clock.now() - clock.MINUTE).exists()
