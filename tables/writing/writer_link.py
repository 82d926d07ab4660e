"""A process's link to the writer. Only `submit` and `metrics` are called off the event loop."""

import asyncio
import itertools
import logging
import os
import time
from collections.abc import Callable, Container, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress

from ledger.links import Link
from tables.writing import wire
from tables.writing.messages import UNAVAILABLE, Request, WriteResult
from tables.writing.wire import Update

log = logging.getLogger(__name__)

QUEUE_LIMIT = 4096
ANSWER_SECONDS = 10
METRICS_SECONDS = 3  # Prometheus gives up on a whole scrape after 10.


class WriterLink(Link):
    def __init__(
        self,
        deliver: Callable[[Update], None] = lambda update: None,
        watched: Container[str] = (),
    ) -> None:
        """`deliver` gets the answer to each `offer`, and each change to a `watched` table."""
        super().__init__()
        self._deliver, self._watched = deliver, watched
        self._unanswered: dict[int, Request] = {}
        # Play processes see each other's tickets, so each counts from a number of its own.
        self._tickets = itertools.count(os.getpid() << 48)
        self._healthy_until = 0.0
        self._metrics: Future[bytes] = Future()
        self._metrics_asked = False
        self.silent: set[str] = set()  # The processes that have stopped answering the writer.
        self.open_sockets = 0

    @property
    def healthy(self) -> bool:
        """Whether the writer's last attempt to commit a heartbeat worked, and was recent."""
        return time.monotonic() < self._healthy_until

    def offer(self, request: Request) -> None:
        """Sends a request to the writer, or refuses it at once if too many are unanswered."""
        if not self._ask(request, by_thread=False):
            self._deliver(Update(request, refusal=UNAVAILABLE))

    def submit(self, requests: Sequence[Request]) -> list[WriteResult]:
        """Blocks the calling thread until each request is answered, or has waited too long."""
        for request in requests:
            # A command that the writer could not read must fail here, and not stop the writer.
            wire.unpack_command(wire.pack_command(request.command))
        futures = [Future[WriteResult]() for _ in requests]

        def ask_all() -> None:
            for request, future in zip(requests, futures, strict=True):
                request.sender = future
                if not self._ask(request, by_thread=True):
                    future.set_result(WriteResult(request, refusal=UNAVAILABLE))

        self.loop.call_soon_threadsafe(ask_all)
        answers, give_up = [], time.monotonic() + ANSWER_SECONDS
        for request, future in zip(requests, futures, strict=True):
            try:
                answers.append(future.result(timeout=max(give_up - time.monotonic(), 0)))
            except TimeoutError:
                answers.append(WriteResult(request, refusal=UNAVAILABLE))
        return answers

    def metrics(self) -> bytes:
        """Blocks the calling thread for the writer's metrics, which are empty if it is stuck."""
        answer = self._metrics
        self.loop.call_soon_threadsafe(self._ask_for_metrics)
        with suppress(TimeoutError):
            return answer.result(METRICS_SECONDS)
        return b""

    def _ask_for_metrics(self) -> None:
        if not self._metrics_asked:  # Scrapes share one question, so that questions cannot pile up.
            self._metrics_asked = True
            self.send(wire.Alive(self.open_sockets, wants_metrics=True))

    async def result_of(self, request: Request) -> Update:
        """Offers a request and awaits its answer, which `deliver` must set on `request.sender`."""
        answer: asyncio.Future[Update] = self.loop.create_future()
        request.sender = answer
        self.offer(request)
        with suppress(TimeoutError):
            async with asyncio.timeout(ANSWER_SECONDS):
                return await answer
        return Update(request, refusal=UNAVAILABLE)

    def hear(self, messages: list[wire.Updates | wire.Answer | wire.Health | wire.Metrics]) -> None:
        for message in messages:
            match message:
                case wire.Updates(posted, names):
                    for ticket, table, packed in posted:
                        own = self._unanswered.pop(ticket, None)
                        if own or table in self._watched:
                            self._unpack_and_deliver(packed, names, own)
                case wire.Answer(ticket):
                    request = self._unanswered.pop(ticket)
                    assert isinstance(request.sender, Future)
                    request.sender.set_result(wire.unpack_answer(message, request))
                case wire.Health(can_commit, silent):
                    self._healthy_until = time.monotonic() + ANSWER_SECONDS if can_commit else 0
                    self.silent = silent
                    self.send(wire.Alive(self.open_sockets))
                case wire.Metrics(text):
                    answer, self._metrics, self._metrics_asked = self._metrics, Future(), False
                    answer.set_result(text)

    def _unpack_and_deliver(
        self, packed: bytes, names: Mapping[int, str], request: Request | None
    ) -> None:
        try:
            self._deliver(wire.unpack_update(packed, names, request))
        except Exception:  # The rest of the batch must still be answered.
            log.exception("A result could not be delivered")
            self._deliver(Update(request, refusal=UNAVAILABLE))

    def _ask(self, request: Request, *, by_thread: bool) -> bool:
        if len(self._unanswered) >= QUEUE_LIMIT:
            return False
        ticket, command = next(self._tickets), wire.pack_command(request.command)
        self._unanswered[ticket] = request
        asked: wire.Asked = (
            ticket, request.table, command, request.arrived_at, by_thread, request.announce
        )  # fmt: skip
        self.send(asked)
        return True
