"""The pool of child processes, for work that would otherwise hold the GIL against live play."""

import logging
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import closing, suppress
from multiprocessing import resource_tracker, util
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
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


def obey_sigterm() -> None:
    """Linux drops a signal to a container's first process, unless that has a handler for it."""
    if os.getpid() == 1:
        # An exception would not do, because the code that it interrupts might swallow it.
        signal.signal(signal.SIGTERM, lambda number, _: os._exit(128 + number))


class Pool:
    """Children that run at a low priority, and end when the pool is closed or its owner dies.

    With `processes=None` there is one for each core. Each child first calls `set_up`.

    Each child is fed through a pipe by a thread of its own. Python's process pools need semaphores,
    and so cannot start where /dev/shm is missing, full or read-only.
    """

    def __init__(self, processes: int | None, set_up: Callable[[], None] | None = None) -> None:
        self._set_up = set_up
        self._childrens_end, self._lifeline = multiprocessing.Pipe(duplex=False)
        self._threads = ThreadPoolExecutor(processes or os.cpu_count() or 1, "pool")
        self._children: dict[int, tuple[BaseProcess, Connection]] = {}  # By their threads' ids.
        # Python waits for its children as it exits, so those of a pool left open must end first.
        util.Finalize(self, self._lifeline.close, exitpriority=0)

    def submit(self, work: Callable[..., Result], *arguments: object) -> Future[Result]:
        return self._threads.submit(self._run, work, arguments)

    def close(self) -> None:
        """Ends the children at once, so their work must be safe to cut short."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._lifeline.close()
        self._threads.shutdown()
        for child, pipe in self._children.values():
            pipe.close()
            child.join()

    @property
    def is_closed(self) -> bool:
        return self._lifeline.closed

    def _run(self, work: Callable[..., Result], arguments: tuple[object, ...]) -> Result:
        if (thread := threading.get_ident()) not in self._children:
            self._children[thread] = self._start_child()
        _, pipe = self._children[thread]
        result: Result
        try:
            pipe.send((work, arguments))
            result, error, its_traceback = pipe.recv()
        except (EOFError, OSError):
            raise BrokenExecutor("A child process ended before it finished its work.") from None
        if error is not None:
            raise error from RuntimeError(f"In a child process:\n{its_traceback}")
        return result

    def _start_child(self) -> tuple[BaseProcess, Connection]:
        # Forking is unsafe here, because this process has threads.
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        child = context.Process(target=_serve, args=(theirs, self._childrens_end, self._set_up))
        with theirs:
            _block_ctrl_c()
            child.start()
        return child, ours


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


def _serve(pipe: Connection, lifeline: Connection, set_up: Callable[[], None] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the owner, which closes the pool.
    lower_priority(os.getpid())
    end_with(lifeline)
    if set_up:
        set_up()
    with suppress(EOFError, OSError):  # Either error means that the pool's owner has gone.
        while True:
            job = pipe.recv_bytes()
            try:
                work, arguments = pickle.loads(job)
                pipe.send((work(*arguments), None, ""))
            except Exception as error:
                pipe.send((None, error, traceback.format_exc()))


def _block_ctrl_c() -> None:
    """Blocks Ctrl-C in this thread and so in its children, which then start without a traceback."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # Starting the tracker later would unblock the signal.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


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
