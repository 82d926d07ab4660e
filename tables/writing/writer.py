"""Takes requests into the write path.

In a web process one thread drains a queue, so commands that arrive together share a commit. Any
other process has no such thread, and commits on the caller's.
"""

import logging
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue

from django.db import Error, OperationalError, connection, transaction

from ledger import sql, waiting
from tables.blackjack.commands import Command
from tables.blackjack.refusals import RefusedError
from tables.models import Table
from tables.writing import committing, heartbeat, rollbacks
from tables.writing.backlog import Backlog
from tables.writing.committing import BATCH_LIMIT
from tables.writing.messages import BUSY, UNAVAILABLE, Request, WriteResult

log = logging.getLogger(__name__)

QUEUE_LIMIT = 4096
ANSWER_SECONDS = 10


class Writer(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="writer", daemon=True)
        self._queue: SimpleQueue[Request] = SimpleQueue()
        self._backlog = Backlog()
        self._stopping = False
        # This is true from the start, or from an outage, until a heartbeat has been recorded.
        self._starting = True
        self._beat_due = 0.0
        self._last_beat: float | None = None

    @property
    def healthy(self) -> bool:
        """Whether the last attempt to commit a heartbeat worked, and was recent."""
        return self._last_beat is not None and time.monotonic() - self._last_beat < ANSWER_SECONDS

    def offer(self, request: Request) -> bool:
        """Queues a request, unless the queue is full."""
        if self._stopping or self._queue.qsize() >= QUEUE_LIMIT:
            return False
        self._queue.put(request)
        return True

    def stop(self) -> None:
        self._stopping = True
        self.join(timeout=0.5)

    def run(self) -> None:
        while not self._stopping:
            if time.monotonic() >= self._beat_due:
                self._beat()
            for requests in self._backlog.split(self._take()):
                if requests:
                    self._commit(requests)
        connection.close()

    def _commit(self, requests: Sequence[Request]) -> None:
        busy = []
        for result in committing.execute(requests, serving=True):
            request = result.request
            if request and isinstance(request.sender, Future):
                # A thread that is told BUSY tries again by itself, in `submit`.
                request.sender.set_result(result)
            elif request and result.refusal is BUSY:
                busy.append(request)
        committing.announce(
            [WriteResult(request, refusal=UNAVAILABLE) for request in self._backlog.keep(busy)]
        )

    def _take(self) -> list[Request]:
        """Takes the queued requests, up to a batch. It does not wait for a batch to fill."""
        requests, retry_in = [], self._backlog.seconds_to_retry()
        with suppress(Empty):
            requests.append(self._queue.get(timeout=0.1 if retry_in is None else retry_in))
            while len(requests) < BATCH_LIMIT:
                requests.append(self._queue.get_nowait())
        return requests

    def _beat(self) -> None:
        try:
            if self._record_beat():
                # An outage has ended, so running turns start again. Tables that do not fit in the
                # queue get their fresh clock from their next command or sweep.
                running = Table.objects.filter(deadline__isnull=False).order_by("deadline")
                for table in running.values_list("id", flat=True)[: QUEUE_LIMIT // 2]:
                    self.offer(Request(table))
            self._last_beat = time.monotonic()
        except Error as error:
            if self._last_beat is not None:
                log.error("The database is unavailable: %s", error)
            committing.drop_connection()
            self._last_beat, self._starting = None, True
        self._beat_due = time.monotonic() + heartbeat.INTERVAL_SECONDS

    def _record_beat(self) -> bool:
        """Returns whether an outage has just ended. If the row is locked, this beat is skipped."""
        try:
            outage_ended = committing.after_any_rollback(self._commit_beat, serving=True)
        except OperationalError as error:
            if sql.is_lock_timeout(error):
                return False
            raise
        self._starting = False
        return outage_ended

    def _commit_beat(self) -> bool:
        with transaction.atomic():
            sql.tune_transaction()
            # Checking here lets a site notice a rollback while it is idle or starting.
            rollbacks.check()
            return heartbeat.beat(starting=self._starting)


running: Writer | None = None  # Only a web process has a writer thread.


def submit(requests: Sequence[Request], *, wait: bool = True) -> list[WriteResult]:
    """Returns the answer to each request, once it is durable.

    An answer is BUSY if a row that it needs stays locked. With `wait=False`, it is BUSY as soon as
    the row is found locked.
    """
    answers = _submit_once(requests)
    busy = [index for index, answer in enumerate(answers) if answer.refusal is BUSY]

    def try_again() -> list[WriteResult] | None:
        for index, answer in zip(busy, _submit_once([requests[i] for i in busy]), strict=True):
            answers[index] = answer
        busy[:] = [index for index in busy if answers[index].refusal is BUSY]
        return None if busy else answers

    if busy and wait:
        with suppress(waiting.RowBusyError):
            waiting.until_free(requests[busy[0]].table, try_again)
    return answers


def order(table: str, command: Command | None) -> WriteResult:
    """Submits one command, and raises RefusedError if it is refused."""
    [result] = submit([Request(table, command)])
    if result.refusal:
        raise RefusedError(result.refusal)
    return result


def _submit_once(requests: Sequence[Request]) -> list[WriteResult]:
    answers = []
    for start in range(0, len(requests), BATCH_LIMIT):
        some = requests[start : start + BATCH_LIMIT]
        if running is None:
            results = committing.execute(some, serving=False)
            by_request = {id(result.request): result for result in results}
            answers += [by_request[id(request)] for request in some]
        else:
            answers += _wait_for(running, some)
    return answers


def _wait_for(writer: Writer, requests: Sequence[Request]) -> list[WriteResult]:
    futures: list[Future[WriteResult]] = []
    for request in requests:
        request.sender = future = Future[WriteResult]()
        futures.append(future)
        if not writer.offer(request):
            future.set_result(WriteResult(request, refusal=UNAVAILABLE))
    answers, give_up = [], time.monotonic() + ANSWER_SECONDS
    for request, future in zip(requests, futures, strict=True):
        try:
            answers.append(future.result(timeout=max(give_up - time.monotonic(), 0)))
        except TimeoutError:
            answers.append(WriteResult(request, refusal=UNAVAILABLE))
    return answers
