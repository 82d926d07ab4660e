"""Commits a batch and announces it, and recovers from whatever makes the commit fail."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress

from django.db import Error, InterfaceError, OperationalError, connection

from ledger import sql
from tables.writing import batch
from tables.writing.messages import BUSY, TABLE_FAILED, UNAVAILABLE, Request, WriteResult
from tables.writing.unit import unit_of_work

log = logging.getLogger(__name__)

# These are told of every batch once it is durable. They run on the thread that committed it, which
# may be the writer's, so they must not block.
listeners: list[Callable[[Sequence[WriteResult]], object]] = []


def execute(requests: Sequence[Request], *, serving: bool) -> list[WriteResult]:
    """Commits on the calling thread, and answers every request whatever fails.

    `serving` is true in the writer's process, while it knows that players can reach the site.
    """
    results = _commit_or_isolate(requests, serving)
    announce([result for result in results if result.refusal != BUSY])
    return results


def announce(results: Sequence[WriteResult]) -> None:
    if not results:
        return
    for listener in listeners:
        try:
            listener(results)
        except Exception:
            log.exception("A committed batch could not be announced")


def _commit_or_isolate(
    requests: Sequence[Request], serving: bool, *, again: bool = True
) -> list[WriteResult]:
    """Commits the requests together, or else one by one, so that a fault costs only its request.

    What a failed batch decided is never used, because a view of it would show the next card.
    """
    try:
        with unit_of_work(wait=False) as work:
            return batch.run(work, requests, serving=serving)
    except Exception as error:
        if sql.is_lock_timeout(error):
            return _isolate_locked(requests, serving)
        outage = isinstance(error, OperationalError | InterfaceError)
        if outage:
            drop_connection()
        elif len(requests) > 1:
            return [
                result for request in requests for result in _commit_or_isolate([request], serving)
            ]
        # The connection may just have been stale, or two processes may have raced to open a table.
        # Trying again is safe even if the commit did happen, since a repeated id changes nothing.
        if again:
            return _commit_or_isolate(requests, serving, again=False)
        if outage:
            log.error("The database is unavailable: %s", error)
        else:
            log.exception("A command at table %s could not be committed", requests[0].table)
    return [WriteResult(r, refusal=UNAVAILABLE if outage else TABLE_FAILED) for r in requests]


def _isolate_locked(requests: Sequence[Request], serving: bool) -> list[WriteResult]:
    """Commits each table's requests separately, after a batch timed out waiting for a lock.

    Some locks cannot be skipped, such as one on a table's totals. Only that table is then BUSY.
    """
    by_table = defaultdict(list)
    for request in requests:
        by_table[request.table].append(request)
    if len(by_table) == 1:
        return [WriteResult(request, refusal=BUSY) for request in requests]
    return [result for some in by_table.values() for result in _commit_or_isolate(some, serving)]


def drop_connection() -> None:
    if not connection.in_atomic_block:
        with suppress(Error):
            connection.close()
