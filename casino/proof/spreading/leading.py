"""The process that runs an audit offers its parts to the workers, and checks parts itself.

Once no part is left to take, it also checks those that others took and have not handed in. So it
needs no worker and no time-out, and finishes alone if it loses every worker, or Redis.
"""

import logging
import secrets
import socket
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice, starmap
from typing import TypeVar

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.conf import settings
from django.db import connection
from kombu.exceptions import OperationalError
from redis import RedisError

from casino.proof import parallel
from casino.proof.spreading.queue import Job, Result, WorkQueue

log = logging.getLogger(__name__)

Value = TypeVar("Value")

MOST_UNFINISHED = 128
_POLL_SECONDS = 0.05
# Each call reaches one worker, and Redis gives them to the idle workers in turn.
_CALL_SECONDS = 0.25
_CALL_EXPIRY_SECONDS = 5


def is_worth_spreading(events: int) -> bool:
    # No other process could see what an open transaction has written.
    visible = not connection.in_atomic_block
    return bool(settings.REDIS_URL) and visible and events >= parallel.EVENTS_WORTH_A_PROCESS


def spread(
    work: Iterable[Callable[[], Value]],
    processes: int,
    key: Ed25519PrivateKey,
    done_by: Counter[str],
) -> Iterator[Value]:
    """Each piece's result, once, in any order. `done_by` counts them by who did them."""
    jobs, workers = starmap(Job, enumerate(work)), _Workers(key)
    unfinished: dict[int, Job] = {}
    own: dict[Future[Value], int] = {}
    try:
        with parallel.disposable_pool(processes) as pool:
            while True:
                for new in islice(jobs, MOST_UNFINISHED - len(unfinished)):
                    unfinished[new.number] = new
                    workers.offer(new)
                if not unfinished:
                    return
                workers.call()
                overdue = [each for each in unfinished.values() if each.number not in own.values()]
                while len(own) < processes and (job := workers.take() or next(iter(overdue), None)):
                    own[pool.submit(job.work)] = job.number
                    overdue = [each for each in overdue if each.number != job.number]
                finished, _ = wait(own, _POLL_SECONDS, FIRST_COMPLETED)
                here = socket.gethostname()
                results = [Result(own.pop(future), future.result(), here) for future in finished]
                for result in [*results, *workers.collect()]:
                    if unfinished.pop(result.number, None):
                        done_by[result.machine] += 1
                        yield result.value
    finally:
        workers.dismiss()


class _Workers:
    """The queue, as its leader uses it. After one failure of Redis it acts as if it were empty."""

    def __init__(self, key: Ed25519PrivateKey) -> None:
        self._name = secrets.token_hex(16)
        self._queue = WorkQueue(self._name, key)
        self._reachable, self._next_call = True, 0.0

    def offer(self, job: Job) -> None:
        self._attempt(lambda: self._queue.offer(job))

    def take(self) -> Job | None:
        return self._attempt(self._queue.take)

    def collect(self) -> list[Result]:
        results = iter(self._queue.collect, None)
        return self._attempt(lambda: list(islice(results, MOST_UNFINISHED))) or []

    def call(self) -> None:
        if time.monotonic() >= self._next_call and self._attempt(self._queue.has_jobs):
            self._next_call = time.monotonic() + _CALL_SECONDS
            self._attempt(self._send_task)

    def dismiss(self) -> None:
        self._attempt(self._queue.remove)

    def _send_task(self) -> None:
        # It is imported late, since making the app imports this module, and slows every audit.
        from casino.celery import app

        app.send_task(
            "casino.proof.tasks.assist_audit", (self._name,), expires=_CALL_EXPIRY_SECONDS
        )

    def _attempt(self, use_redis: Callable[[], Value]) -> Value | None:
        try:
            return use_redis() if self._reachable else None
        except (RedisError, OperationalError) as error:
            log.warning("The audit goes on without the workers, since Redis failed: %s", error)
            self._reachable = False
            return None
