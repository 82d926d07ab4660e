"""Runs jobs on every core. It imports no model, since new processes load it before Django."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator

import django

from ledger.processes import Job, Result, in_parallel

# Below this, starting processes would take longer than the work.
EVENTS_WORTH_A_PROCESS = 40_000
MOST_PROCESSES = 8


def process_count(events: int) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, MOST_PROCESSES, events // EVENTS_WORTH_A_PROCESS))


def run(work: Callable[[Job], Result], jobs: Iterable[Job], processes: int) -> Iterator[Result]:
    return in_parallel(work, jobs, processes, _set_up_django)


def _set_up_django() -> None:
    django.setup()
    gc.freeze()
