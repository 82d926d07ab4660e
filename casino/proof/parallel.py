"""Runs jobs on every core. It imports no model, since new processes load it before Django."""

import gc
import multiprocessing
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

import django

from ledger.processes import Job, Result, in_parallel, process_pool

# Below this, starting processes would take longer than the work.
EVENTS_WORTH_A_PROCESS = 40_000
MOST_PROCESSES = 8


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_PROCESSES)


def process_count(events: int) -> int:
    return max(1, min(core_count(), events // EVENTS_WORTH_A_PROCESS))


def run(work: Callable[[Job], Result], jobs: Iterable[Job], processes: int) -> Iterator[Result]:
    return in_parallel(work, jobs, processes, _set_up_django)


@contextmanager
def disposable_pool(processes: int) -> Iterator[Executor]:
    """A pool for work that only reads. What is still running at the end is killed."""
    others = set(multiprocessing.active_children())
    with process_pool(processes, _set_up_django) as pool:
        try:
            yield pool
        finally:
            for child in set(multiprocessing.active_children()) - others:
                child.kill()


def _set_up_django() -> None:
    django.setup()
    gc.freeze()
