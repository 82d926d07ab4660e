"""Spreads an audit over several machines, as a Celery task for each of its parts.

The process that leads the audit checks parts too. Once it has no new ones, it checks those that it
sent and has no result for. It therefore needs no time-out, and finishes alone if it loses every
worker, or Redis.

Parts and results are pickled, and are authenticated with the signing key before they are read. So
whoever can write to Redis can delay an audit, but cannot forge a result or run code.
"""

import hmac
import logging
import os
import pickle
import socket
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any, TypeVar

from celery import Task, shared_task, states, uuid
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.conf import settings
from django.db import connection

from casino.proof import parallel
from casino.proof.checkpoints.stored import existing_key
from casino.proof.marks.mark import checker_version
from ledger.processes import Pool

log = logging.getLogger(__name__)

Value = TypeVar("Value")

MOST_UNFINISHED = 128
_POLL_SECONDS = 0.1
_EXPIRY_SECONDS = 600  # Workers then drop the parts of an audit whose leader was killed.
_IDLE_SECONDS = 5
_TAG_BYTES = 32


def is_worth_spreading(events: int) -> bool:
    # No other process could see what an open transaction has written.
    visible = not connection.in_atomic_block
    return bool(settings.REDIS_URL) and visible and events >= parallel.EVENTS_WORTH_A_PROCESS


def spread(
    parts: Iterable[Callable[[], Value]],
    processes: int,
    key: Ed25519PrivateKey,
    done_by: Counter[str],
) -> Iterator[Value]:
    """Yields each part's result once, in any order, and counts in `done_by` who checked it."""
    new, workers = ((uuid(), part) for part in parts), _Workers(key)
    unfinished: dict[str, Callable[[], Value]] = {}
    own: dict[Future[Value], str] = {}
    with closing(Pool(processes, parallel.set_up_django)) as pool:
        while True:
            for id, part in islice(new, MOST_UNFINISHED - len(unfinished)):
                unfinished[id] = part
                workers.send(id, part)
            if not unfinished:
                return
            # Workers take the oldest parts first, so the leader takes the newest.
            spare = [id for id in reversed(unfinished) if id not in own.values()]
            for id in spare[: processes - len(own)]:
                workers.withdraw(id)
                own[pool.submit(unfinished[id])] = id
            finished, _ = wait(own, _POLL_SECONDS, FIRST_COMPLETED)
            results = {own.pop(each): (socket.gethostname(), each.result()) for each in finished}
            for id, (machine, value) in (workers.results(unfinished) | results).items():
                if unfinished.pop(id, None):
                    done_by[machine] += 1
                    yield value


class _Workers:
    """The workers as the leader sees them. After one failure of Redis, it goes on without them."""

    def __init__(self, key: Ed25519PrivateKey) -> None:
        # The app is imported late, because making it imports this module.
        import casino.celery  # noqa: F401

        self._key, self._reachable = key, True

    def send(self, id: str, part: Callable[[], object]) -> None:
        if self._reachable:
            with self._surviving_redis():
                message = seal(part, f"part {id}", self._key)
                check_part.apply_async((message,), task_id=id, expires=_EXPIRY_SECONDS)

    def withdraw(self, id: str) -> None:
        """A worker skips the part, unless it has already begun it."""
        if self._reachable:
            with self._surviving_redis():
                check_part.backend.mark_as_revoked(id)

    def results(self, ids: Iterable[str]) -> dict[str, tuple[str, Any]]:
        """Returns the machine and the value for each of these parts that a worker has finished."""
        found = {}
        if self._reachable:
            with self._surviving_redis():
                backend: Any = check_part.backend  # Celery's stubs lack `get_many`.
                ready = backend.get_many(
                    ids, interval=0, max_iterations=1, READY_STATES={states.SUCCESS}
                )
                for id, stored in ready:
                    backend.forget(id)
                    if result := unseal(stored["result"], f"result {id}", self._key):
                        found[id] = result
        return found

    @contextmanager
    def _surviving_redis(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # A forged message can make Celery fail in any way.
            log.warning("The audit goes on without the workers, since Redis failed: %s", error)
            self._reachable = False


@shared_task(bind=True, ignore_result=False)
def check_part(task: "Task[Any, Any]", message: bytes) -> bytes | None:
    """A worker with another signing key gives no result, so the leader checks the part."""
    id, key = str(task.request.id), existing_key()
    part = key and unseal(message, f"part {id}", key)
    if not (key and part) or task.backend.get_state(id) == states.REVOKED:
        return None
    machine = f"a worker on {socket.gethostname()} ({os.getpid()})"
    return seal((machine, _child.run(part)), f"result {id}", key)


class _KeptChild(threading.local):
    """A thread's child process. It is kept between parts, since it takes a second to start."""

    _pool: Pool | None = None
    _closing: threading.Timer | None = None

    def run(self, part: Callable[[], Value]) -> Value:
        if self._closing:
            self._closing.cancel()
            self._closing.join()
        if self._pool is None or self._pool.is_closed:
            self._pool = Pool(1, parallel.set_up_django)
        try:
            value = self._pool.submit(part).result()
        except Exception:
            self._pool.close()  # The child may have died, or lost its database connection.
            raise
        self._closing = threading.Timer(_IDLE_SECONDS, self._pool.close)
        self._closing.start()
        return value


_child = _KeptChild()


def seal(item: object, purpose: str, key: Ed25519PrivateKey) -> bytes:
    body = pickle.dumps(item)
    return _tag(body, purpose, key) + body


def unseal(message: object, purpose: str, key: Ed25519PrivateKey) -> Any:
    """Returns None unless the message was sealed for this purpose, by this key and release."""
    if not isinstance(message, bytes):
        return None
    tag, body = message[:_TAG_BYTES], message[_TAG_BYTES:]
    return pickle.loads(body) if hmac.compare_digest(tag, _tag(body, purpose, key)) else None


def _tag(body: bytes, purpose: str, key: Ed25519PrivateKey) -> bytes:
    identity = f"audit {purpose} {checker_version()}".encode()
    return hmac.digest(hmac.digest(key.private_bytes_raw(), identity, "sha256"), body, "sha256")
