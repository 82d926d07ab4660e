"""Checks parts of an audit that another process leads, until none is left to take."""

import os
import socket
import time
from functools import partial

from casino.proof import parallel
from casino.proof.checkpoints.stored import existing_key
from casino.proof.spreading.queue import Result, WorkQueue

_PATIENCE_SECONDS = 2  # The leader may be about to offer more.
_POLL_SECONDS = 0.1


def assist(name: str) -> None:
    if not ((queue := _queue(name)) and queue.has_jobs()):
        return
    machine, cores = f"a worker on {socket.gethostname()} ({os.getppid()})", parallel.core_count()
    list(parallel.run(partial(_work_through, name), [machine] * cores, cores))


def _queue(name: str) -> WorkQueue | None:
    key = existing_key()
    return WorkQueue(name, key) if key else None


def _work_through(name: str, machine: str) -> None:
    queue, last_busy = _queue(name), time.monotonic()
    while queue and time.monotonic() - last_busy < _PATIENCE_SECONDS:
        if job := queue.take():
            queue.hand_in(Result(job.number, job.work(), machine))
            last_busy = time.monotonic()
        else:
            time.sleep(_POLL_SECONDS)
