"""The pool of child processes, for work that would otherwise hold the GIL against live play."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

log = logging.getLogger(__name__)

OPEN_FILES = 65_536
FEW_OPEN_FILES = 8192  # Below this, many players and full lanes could use up every file.
_NICENESS = 10
# This many queued jobs keep the other processes busy while one has a long job.
_JOBS_AHEAD = max(64, 2 * (os.cpu_count() or 1))


def set_childrens_environment() -> None:
    """Call this before any thread starts, since changing the environment is not thread-safe."""
    # A new Python would otherwise import from the working directory, which could hold anything.
    os.environ["PYTHONSAFEPATH"] = "1"
    # Python frees the semaphores of a pool whose owner was killed, and need not warn that it did.
    filters = [os.environ.get("PYTHONWARNINGS"), "ignore:resource_tracker"]
    os.environ["PYTHONWARNINGS"] = ",".join(filter(None, filters))


def obey_sigterm() -> None:
    """Linux drops a signal to a container's first process, unless that has a handler for it."""
    if os.getpid() == 1:
        # An exception would not do, because the code that it interrupts might swallow it.
        signal.signal(signal.SIGTERM, lambda number, _: os._exit(128 + number))


class Pool:
    """Children that run at a low priority, and end when the pool is closed or its owner dies.

    With `processes=None` there is one for each core. Each child first calls `set_up`.
    """

    def __init__(self, processes: int | None, set_up: Callable[[], None] | None = None) -> None:
        # Forking is unsafe here, because the caller may have threads, such as a progress bar's.
        context = multiprocessing.get_context("spawn")
        childrens_end, self._lifeline = context.Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(processes, context, _prepare, (childrens_end, set_up))

    def submit(self, work: Callable[..., Result], *arguments: object) -> Future[Result]:
        with _ctrl_c_blocked():
            return self._executor.submit(work, *arguments)

    def close(self) -> None:
        """Ends the children at once, so their work must be safe to cut short."""
        self._lifeline.close()
        self._executor.shutdown(cancel_futures=True)

    @property
    def is_closed(self) -> bool:
        return self._lifeline.closed


def in_parallel(
    work: Callable[[Job], Result],
    jobs: Iterable[Job],
    processes: int | None,
    set_up: Callable[[], None] | None = None,
) -> Generator[Result, None, None]:
    """Yields the results in the order of the jobs, and keeps only a few of either in memory."""
    if processes == 1:
        yield from map(work, jobs)
        return
    pending: deque[Future[Result]] = deque()
    with closing(Pool(processes, set_up)) as pool:
        for job in jobs:
            pending.append(pool.submit(work, job))
            if len(pending) == _JOBS_AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def lower_priority(pid: int) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, pid, _NICENESS)


def end_with(lifeline: Connection | int) -> None:
    """Ends this process as soon as the other end of a pipe is closed, or its holder dies."""

    def watch() -> None:
        wait([lifeline])
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _prepare(lifeline: Connection, set_up: Callable[[], None] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the owner, which closes the pool.
    lower_priority(os.getpid())
    end_with(lifeline)
    if set_up:
        set_up()


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """A new child inherits this, so Ctrl-C cannot make it print a traceback while it starts."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def allow_many_sockets() -> None:
    """Raises the open-file limit, since the usual 1,024 would allow only about 1,000 players."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
        allowed = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        if 0 <= allowed < FEW_OPEN_FILES:
            log.warning(
                "The open-file limit is %d, and every connection takes one. Raise it to %d with "
                "`ulimit -n`, or with LimitNOFILE under systemd.",
                allowed,
                OPEN_FILES,
            )
