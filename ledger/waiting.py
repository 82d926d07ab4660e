"""Lets a thread wait for a locked row, while keeping most threads free for other requests."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import TypeVar

from django.db import OperationalError, connection

from ledger import sql

T = TypeVar("T")

LONGEST_SECONDS = 8
# Any number of threads may wait this long, which is enough for another process's commit.
BRIEF_SECONDS = 0.1
MOST_LONG_WAITS = 2

_long_waits: set[str] = set()
_guard = threading.Lock()


class RowBusyError(OperationalError):
    pass


def retry_delay(waited_seconds: float) -> float:
    """How long to sleep before the next try. It starts short, as most locks last one commit."""
    return min(max(waited_seconds / 8, 0.002), 0.05)


def until_free(row: str, attempt: Callable[[], T | None], *, wait: bool = True) -> T:
    """Calls `attempt` until it returns something other than None, which means "`row` is locked".

    A process lets only a few threads wait for long, and only one for each row. The others get
    RowBusyError, so a flood of requests for one row leaves threads for everyone else. Without
    `wait`, there is one attempt.
    """
    started, has_place = time.monotonic(), False
    with ExitStack() as cleanup:
        while (result := attempt()) is None and wait:
            waited = time.monotonic() - started
            if not has_place and (waited > BRIEF_SECONDS or row in _long_waits):
                has_place = _take_place(row, cleanup)
                if not has_place:
                    break
            if waited > LONGEST_SECONDS:
                break
            time.sleep(retry_delay(waited))
    if result is None:
        raise RowBusyError(f"another database session keeps {row} locked")
    return result


def lock_name(name: str) -> None:
    """Locks something that has no row yet, until the transaction ends."""
    # On SQLite, the transaction already has the database's one write lock.
    if connection.vendor == "postgresql":
        query = "SELECT pg_try_advisory_xact_lock(hashtextextended(%s, 0))"
        until_free(name, lambda: sql.fetch(query, [name])[0][0] or None)


def _take_place(row: str, cleanup: ExitStack) -> bool:
    with _guard:
        if row in _long_waits or len(_long_waits) >= MOST_LONG_WAITS:
            return False
        _long_waits.add(row)
    cleanup.callback(_long_waits.remove, row)
    return True
