"""The unit of work, through which every event is written.

    with unit_of_work() as work:
        wallet = work.lock(WalletStream, player)
        work.run(wallet, TakeBreak(until))

A unit is atomic, and may hold ORM writes too. One that is opened inside another is part of it, and
writes its own events as it ends, so the outer one must not append to the same streams.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from ledger import feed, sql
from ledger.refusals import RefusedError
from ledger.work import OVERTAKEN, Work
from tables.writing import rollbacks


class _ThisThread(threading.local):
    work: Work | None = None


_this_thread = _ThisThread()


@contextmanager
def unit_of_work(*, wait: bool = True, restoring: bool = False) -> Iterator[Work]:
    """Opens a unit. If the database has gone back, a restore is first recorded and committed.

    With `wait=False`, a locked row is never waited for. `restoring` skips the check, for a unit
    that records the restore itself.
    """
    is_checked = restoring or _this_thread.work is not None
    with _transaction(wait) as work:
        if is_checked or rollbacks.all_is_well():
            yield work
            return
    with _transaction(wait=True) as work:
        is_restored = rollbacks.investigate(work)
    if is_restored:
        rollbacks.restore_noticed.send(None)
    with _transaction(wait) as work:
        rollbacks.require_nothing_lost()
        yield work


def notice_rollback() -> None:
    """Looks for a rollback, for a caller that only reads. If there is none it locks nothing."""
    if not rollbacks.all_is_well():
        with unit_of_work():
            pass


@contextmanager
def _transaction(wait: bool) -> Iterator[Work]:
    outer, is_outermost = _this_thread.work, not connection.in_atomic_block
    work = Work(waits=wait and (outer is None or outer.waits))
    work.queues = outer is None or outer.queues
    try:
        with transaction.atomic():
            if is_outermost:
                sql.tune_transaction(patient=wait)
            elif outer is None:
                feed.hold_off_first_reader()
            _this_thread.work = work
            try:
                yield work
            finally:
                _this_thread.work = outer
            work.flush()
            rollbacks.remember_on_commit(work)
    except RefusedError as error:
        if work.is_stale and error.refusal.kind != "already":
            raise RefusedError(OVERTAKEN) from None
        raise
    finally:
        if outer is None:
            rollbacks.release_note()
