"""The writer's process. Its one thread commits whatever the other processes have sent, as a batch.

A lone command is therefore committed at once, and under load many share a commit.
"""

import logging
import selectors
import socket
import time
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from typing import cast

from django.db import Error, OperationalError
from msgspec import Struct

from ledger import links, sql, waiting
from tables.models import Table
from tables.writing import committing, heartbeat, wire
from tables.writing.batch import BATCH_LIMIT
from tables.writing.messages import BUSY, UNAVAILABLE, Request, WriteResult
from tables.writing.unit import unit_of_work

log = logging.getLogger(__name__)

LIMIT_PER_TABLE = 256
BACKLOG_LIMIT = 2048
_READ_BYTES = 128 * 1024
_NEVER_DIVIDED = 16  # Dividing a batch smaller than this is not worth a second commit.
_CLOCKS_RESTARTED_AT_ONCE = 2048


class Backlog:
    """Requests that found their table or a wallet locked, kept in order for another try."""

    def __init__(self) -> None:
        self._requests: list[Request] = []
        self._since: dict[int, float] = {}  # When each request began to wait, by its `id()`.
        self._retry_at = 0.0

    def seconds_to_retry(self) -> float | None:
        return max(self._retry_at - time.monotonic(), 0) if self._requests else None

    def split(self, arrivals: list[Request]) -> tuple[list[Request], list[Request]]:
        """Two batches: the requests to try again now, and the arrivals that are unrelated to them.

        An arrival that shares a table or a player with a waiting request goes behind it in the
        same batch, so that it cannot overtake.
        """
        if not self._requests:
            return [], arrivals
        tables = {request.table for request in self._requests}
        actors = {request.command.actor for request in self._requests if request.command} - {None}
        behind: list[Request] = []
        unrelated: list[Request] = []
        for request in arrivals:
            related = request.table in tables or (
                request.command is not None and request.command.actor in actors
            )
            (behind if related else unrelated).append(request)
        if not behind and time.monotonic() < self._retry_at:
            return [], unrelated
        again, self._requests = self._requests + behind, []
        return again, unrelated

    def keep(self, busy: Sequence[Request]) -> list[Request]:
        """Keeps requests for another try. Returns those that waited too long, or did not fit."""
        now, refused = time.monotonic(), []
        if busy:
            by_table = Counter(request.table for request in self._requests)
            for request in busy:
                full = (
                    by_table[request.table] >= LIMIT_PER_TABLE
                    or len(self._requests) >= BACKLOG_LIMIT
                )
                if full or now - self._since.setdefault(id(request), now) > waiting.LONGEST_SECONDS:
                    refused.append(request)
                else:
                    by_table[request.table] += 1
                    self._requests.append(request)
        if len(self._since) != len(self._requests):
            self._since = {id(request): self._since[id(request)] for request in self._requests}
        if busy and self._since:
            self._retry_at = now + waiting.retry_delay(now - max(self._since.values()))
        return refused


class _Sender(Struct, gc=False):
    end: socket.socket
    ticket: int
    is_thread: bool


class Writer:
    def __init__(self, play: Sequence[socket.socket], others: Sequence[socket.socket]) -> None:
        """Takes its end of a link to each play process, and to each other process."""
        self._play = play
        self._selector = selectors.DefaultSelector()
        for end in (*play, *others):
            self._selector.register(end, selectors.EVENT_READ, links.Unpacker())
        self._queue = deque[Request]()  # Each link bounds how much its process adds to this.
        self._last_taken = 0
        self._backlog = Backlog()
        # This is true from the start, or from an outage, until a heartbeat has been recorded.
        self._starting = True
        self._can_commit = False
        self._beat_due = 0.0

    def run(self) -> None:
        committing.listeners.insert(0, self._post)
        while True:
            if time.monotonic() >= self._beat_due:
                self._beat()
            for requests in self._backlog.split(self._take()):
                if requests:
                    self._commit(requests)

    def _take(self) -> list[Request]:
        """Takes the waiting requests, up to a batch. It does not wait for a batch to fill."""
        queue, retry_in = self._queue, self._backlog.seconds_to_retry()
        patience = self._beat_due - time.monotonic() if retry_in is None else retry_in
        for ready, _ in self._selector.select(0 if queue else patience):
            end = cast(socket.socket, ready.fileobj)
            asked: list[wire.Asked] = ready.data.feed(end.recv(_READ_BYTES))
            for ticket, table, command, at, by_thread, announce in asked:
                sender = _Sender(end, ticket, by_thread)
                queue.append(Request(table, wire.unpack_command(command), at, sender, announce))
        # The clients that the last batch answered are about to ask again. Taking half of all
        # clients at a time lets the writer commit one half while the other is being answered.
        half = max((len(queue) + self._last_taken + 1) // 2, _NEVER_DIVIDED)
        self._last_taken = min(len(queue), half, BATCH_LIMIT)
        return [queue.popleft() for _ in range(self._last_taken)]

    def _commit(self, requests: Sequence[Request]) -> None:
        busy, answers = [], defaultdict(list)
        for result in committing.execute(requests, serving=True):
            request = result.request
            if request and isinstance(sender := request.sender, _Sender) and sender.is_thread:
                # A thread that is told BUSY tries again by itself, in `writer.submit`.
                answers[sender.end].append(wire.pack_answer(sender.ticket, result))
            elif request and result.refusal == BUSY:
                busy.append(request)
        for end, some in answers.items():
            end.sendall(links.pack(some))
        committing.announce(
            [WriteResult(request, refusal=UNAVAILABLE) for request in self._backlog.keep(busy)]
        )

    def _post(self, results: Sequence[WriteResult]) -> None:
        posted: list[wire.Posted] = []
        for result in results:
            sender = result.request and result.request.sender
            ticket = sender.ticket if isinstance(sender, _Sender) and not sender.is_thread else 0
            if ticket or result.before:
                table = result.before.id if result.before else ""
                try:
                    packed = wire.pack_update(result)
                except Exception:
                    log.exception("A result could not be sent, so its command must be sent again")
                    packed = wire.pack_update(WriteResult(None, refusal=UNAVAILABLE))
                posted.append((ticket, table, packed))
        if posted:
            self._tell_play(wire.Updates(posted, wire.names_in(results)))

    def _tell_play(self, message: wire.Updates | wire.Health) -> None:
        packed = links.pack([message])
        for end in self._play:
            end.sendall(packed)

    def _beat(self) -> None:
        try:
            if self._record_beat():
                # An outage has ended, so running turns start again. Tables that are left out here
                # get their fresh clock from their next command or sweep.
                running = Table.objects.filter(deadline__isnull=False).order_by("deadline")
                tables = running.values_list("id", flat=True)[:_CLOCKS_RESTARTED_AT_ONCE]
                self._queue += map(Request, tables)
            self._can_commit = True
        except Error as error:
            if self._can_commit:
                log.error("The database is unavailable: %s", error)
            committing.drop_connection()
            self._can_commit, self._starting = False, True
        self._tell_play(wire.Health(self._can_commit))
        self._beat_due = time.monotonic() + heartbeat.INTERVAL_SECONDS

    def _record_beat(self) -> bool:
        """Returns whether an outage has just ended. If the row is locked, this beat is skipped."""
        try:
            # Opening a unit checks for a rollback, so even an idle site notices one.
            with unit_of_work(wait=False):
                outage_ended = heartbeat.beat(starting=self._starting)
        except OperationalError as error:
            if sql.is_lock_timeout(error):
                return False
            raise
        self._starting = False
        return outage_ended
