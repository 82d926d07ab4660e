"""Runs work that needs Django in child processes.

This module imports no model, because a new child loads it before Django is set up.
"""

import gc
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager

import django
from django.db import DatabaseError, connection

from ledger.processes import Job, Pool, Result, in_parallel

# With fewer events than this, starting a process would take longer than the work.
EVENTS_WORTH_A_PROCESS = 40_000
MOST_PROCESSES = 8


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_PROCESSES)


def process_count(events: int) -> int:
    return max(1, min(core_count(), events // EVENTS_WORTH_A_PROCESS))


def run(work: Callable[[Job], Result], jobs: Iterable[Job], processes: int) -> Iterator[Result]:
    return in_parallel(work, jobs, processes, set_up_django)


def in_child(work: Callable[..., Result], *arguments: object) -> Result:
    with closing(Pool(1, set_up_django)) as pool:
        return pool.submit(work, *arguments).result()


def in_background(work: Callable[..., object], *arguments: object) -> None:
    """Runs `work` in a child and returns at once, so the worker can go on signing checkpoints."""
    threading.Thread(target=in_child, args=[work, *arguments], name="long job", daemon=True).start()


@contextmanager
def heartbeat(seconds: float, write: Callable[[], object]) -> Iterator[None]:
    """Calls `write` at intervals from a thread, to show that a long job is still alive."""
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(seconds):
            try:
                write()
            except DatabaseError:
                connection.close()  # The next beat then works even if this connection broke.
        connection.close()

    if connection.in_atomic_block:
        stop.set()  # The thread's own connection could not see the job's uncommitted row.
    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def set_up_django() -> None:
    django.setup()
    gc.freeze()
