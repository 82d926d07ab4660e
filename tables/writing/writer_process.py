"""The writer's process. Its one thread commits whatever the other processes have sent, as a batch.

A lone command is therefore committed at once, and under load many share a commit.
"""

import logging
import selectors
import socket
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence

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
SILENT_AFTER_BEATS = 20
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


class _Peer(links.PolledLink):
    """The writer's link to one of the other processes."""

    def __init__(self, name: str, end: socket.socket, selector: selectors.BaseSelector) -> None:
        super().__init__(end, selector)
        self.name, self.sockets = name, 0
        # Beats are counted, and not seconds, so that a slow writer does not blame the others. A
        # process that is still starting has in effect missed one, and has yet to answer the next.
        self.unanswered_beats = 2

    @property
    def is_silent(self) -> bool:
        return self.unanswered_beats >= SILENT_AFTER_BEATS


class _Sender(Struct, gc=False):
    peer: _Peer
    ticket: int
    is_thread: bool


class Writer:
    def __init__(
        self, ends: Sequence[tuple[str, socket.socket]], metrics: Callable[[int], bytes]
    ) -> None:
        """Takes each other process's name, with the writer's end of the link to it.

        `metrics` gives the text of the metrics, for a number of open sockets.
        """
        self._selector, self._metrics = selectors.DefaultSelector(), metrics
        self._peers = [_Peer(name, end, self._selector) for name, end in ends]
        self._play = [peer for peer in self._peers if peer.name == "play"]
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
            arrivals = self._take()
            if time.monotonic() >= self._beat_due:
                self._beat()
            for requests in self._backlog.split(arrivals):
                if requests:
                    self._commit(requests)

    @property
    def _is_reachable(self) -> bool:
        """Whether players can reach the site. The latest beat's answer may still be on its way."""
        return any(peer.unanswered_beats <= 1 for peer in self._play)

    def _take(self) -> list[Request]:
        """Takes the waiting requests, up to a batch. It does not wait for a batch to fill."""
        queue, retry_in = self._queue, self._backlog.seconds_to_retry()
        patience = self._beat_due - time.monotonic() if retry_in is None else retry_in
        for ready, events in self._selector.select(0 if queue else patience):
            if messages := ready.data.attend(events):
                self._hear(ready.data, messages)
        # The clients that the last batch answered are about to ask again. Taking half of all
        # clients at a time lets the writer commit one half while the other is being answered.
        half = max((len(queue) + self._last_taken + 1) // 2, _NEVER_DIVIDED)
        self._last_taken = min(len(queue), half, BATCH_LIMIT)
        return [queue.popleft() for _ in range(self._last_taken)]

    def _hear(self, peer: _Peer, messages: list[wire.Asked | wire.Alive]) -> None:
        if peer.name == "play" and not self._is_reachable:
            self._beat_due = 0  # The end of an outage is recorded before any command is decided.
        peer.unanswered_beats = 0
        for message in messages:
            if isinstance(message, wire.Alive):
                peer.sockets = message.sockets
                if message.wants_metrics:
                    sockets = sum(each.sockets for each in self._play if not each.is_silent)
                    peer.send(links.pack([wire.Metrics(self._metrics(sockets))]))
            else:
                ticket, table, packed, at, by_thread, announce = message
                sender, command = _Sender(peer, ticket, by_thread), wire.unpack_command(packed)
                self._queue.append(Request(table, command, at, sender, announce))

    def _commit(self, requests: Sequence[Request]) -> None:
        busy, answers = [], defaultdict(list)
        for result in committing.execute(requests, serving=self._is_reachable):
            request = result.request
            if request and isinstance(sender := request.sender, _Sender) and sender.is_thread:
                # A thread that is told BUSY tries again by itself, in `writer.submit`.
                answers[sender.peer].append(wire.pack_answer(sender.ticket, result))
            elif request and result.refusal == BUSY:
                busy.append(request)
        for peer, some in answers.items():
            peer.send(links.pack(some))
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
        if not posted:
            return
        names = wire.names_in(results)
        everything = links.pack([wire.Updates(posted, names)])
        for peer in self._play:
            if not peer.is_behind:
                peer.send(everything)
                continue
            # A process that is behind gets only its own answers, of which its link allows a fixed
            # number. Its hub will find the other changes in the database.
            senders = [result.request.sender for result in results if result.request]
            tickets = {s.ticket for s in senders if isinstance(s, _Sender) and s.peer is peer}
            if own := [each for each in posted if each[0] in tickets]:
                peer.send(links.pack([wire.Updates(own, names)]))

    def _beat(self) -> None:
        # Unless a play process has answered, no player can act, so the heartbeat must show a gap.
        if any(peer.unanswered_beats == 0 for peer in self._play):
            self._show_site_is_up()
        silent = {peer.name for peer in self._peers if peer.is_silent}
        health = links.pack([wire.Health(self._can_commit, silent)])
        for peer in self._peers:
            peer.unanswered_beats += 1
            if not peer.is_behind:
                peer.send(health)
        self._beat_due = time.monotonic() + heartbeat.INTERVAL_SECONDS

    def _show_site_is_up(self) -> None:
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

    def _record_beat(self) -> bool:
        """Records a heartbeat, unless its row is locked. Returns whether an outage just ended."""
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
