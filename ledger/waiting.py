"""Lets a thread wait for a locked row, while keeping most threads free for other requests."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import TypeVar

from django.db import OperationalError, connection, transaction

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


def in_turn(row: str, attempt: Callable[[], T | None]) -> T:
    """Like `until_free`, but first queues in the database behind others who have called this.

    A burst of requests for one row is therefore served in order, however long it is. Only the wait
    for a transaction that is not in the queue, such as another program's, counts as a long one.
    """

    def attempt_at_the_front() -> T | None:
        # Rolling back gives up the place in the queue, so that a long wait holds up no one else.
        with transaction.atomic():
            lock_name(row)
            give_up = time.monotonic() + BRIEF_SECONDS
            while (result := attempt()) is None:
                if row in _long_waits or time.monotonic() > give_up:
                    transaction.set_rollback(True)
                    break
                time.sleep(retry_delay(0))
        return result

    return until_free(row, attempt if connection.vendor == "sqlite" else attempt_at_the_front)


def lock_name(name: str | int, *, shared: bool = False) -> None:
    """Queues for a name, which need not be a row's, and holds it until the transaction ends.

    Pass a number only for a lock that a trigger takes by that number.
    """
    # On SQLite, the transaction already has the database's one write lock.
    if connection.vendor == "postgresql":
        function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
        number = sql.lock_number(name) if isinstance(name, str) else name
        sql.fetch(f"SELECT {function}(%s::bigint)::text", [number])


def lock_name_when_free(name: str) -> None:
    """Like `lock_name`, but it waits by `until_free`, so that few threads wait for long."""
    if connection.vendor == "postgresql":
        attempt, number = "SELECT pg_try_advisory_xact_lock(%s::bigint)", sql.lock_number(name)
        until_free(name, lambda: sql.fetch(attempt, [number])[0][0] or None)


def _take_place(row: str, cleanup: ExitStack) -> bool:
    with _guard:
        if row in _long_waits or len(_long_waits) >= MOST_LONG_WAITS:
            return False
        _long_waits.add(row)
    cleanup.callback(_long_waits.remove, row)
    return True
