"""Child processes, for work that would otherwise hold the GIL against live play."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

# -P keeps the working directory, which could hold anything, off the import path.
PYTHON = [sys.executable, "-P"]
_NICENESS = 10
# Enough to keep the other processes busy while one has a long job.
_JOBS_AHEAD = max(64, 2 * (os.cpu_count() or 1))


def start(command: list[str], **options: Any) -> "subprocess.Popen[bytes]":
    """Starts a child that imports what this process does, at a low priority: play comes first."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    child = subprocess.Popen(command, env=environment, **options)
    lower_priority(child.pid)
    return child


def start_command(*arguments: str) -> "subprocess.Popen[bytes]":
    """Starts a `casino` command as a child, and discards its results."""
    command = [*PYTHON, "-c", "from casino.management.cli import main; main()", *arguments]
    return start(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)


def in_parallel(
    work: Callable[[Job], Result],
    jobs: Iterable[Job],
    processes: int | None,
    set_up: Callable[[], None] | None = None,
) -> Generator[Result, None, None]:
    """Results in the order of the jobs, with only a few of either in memory.

    With `processes=None` there is one for each core. Each new process first calls `set_up`.
    """
    if processes == 1:
        yield from map(work, jobs)
        return
    pool = process_pool(processes, set_up)
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(pool.submit(work, job))
            if len(pending) == _JOBS_AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def process_pool(processes: int | None, set_up: Callable[[], None] | None) -> ProcessPoolExecutor:
    # Spawned rather than forked, since the caller may have threads, such as a progress bar's.
    return ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _prepare, (set_up,))


def _prepare(set_up: Callable[[], None] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, with no traceback.
    lower_priority(os.getpid())  # These take every core, and a site may be running beside them.
    threading.Thread(target=end_with_parent, daemon=True).start()
    if set_up:
        set_up()


def lower_priority(pid: int) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, pid, _NICENESS)


def end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
