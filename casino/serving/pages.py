"""Answers the requests that a play process passes on. Django runs as WSGI, on its lane's threads.

A reply goes back as ASGI messages, each with its request's number, and then None.
"""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from io import BytesIO
from typing import Any, Literal, NamedTuple, cast

from a2wsgi.wsgi import build_environ
from django.core.handlers.wsgi import WSGIHandler
from django.urls import get_resolver
from starlette.middleware.gzip import GZipMiddleware
from starlette.types import Message, Receive, Scope, Send

from casino.serving.replies import DjangoReply
from ledger.links import Link
from tables.live import lanes
from tables.live.lanes import Lane

log = logging.getLogger(__name__)


class Passed(NamedTuple):
    scope: Scope
    body: bytes
    lane: Lane


# After a request, the play process says when its client has taken a piece, and if it has left.
# It also sends a ping every second, to which the answer is an empty reply.
Told = Passed | Literal["taken", "left", "ping"]


@cache
def django_handler() -> WSGIHandler:
    get_resolver().check()  # Imports every view now, rather than during a request.
    return WSGIHandler()


class Pages(Link):
    def __init__(self) -> None:
        super().__init__()
        self._threads = {lane: ThreadPoolExecutor(lane.threads, lane.name) for lane in lanes.LANES}
        self._open: dict[int, _Exchange] = {}

    def hear(self, messages: list[tuple[int, Told]]) -> None:
        for number, told in messages:
            if isinstance(told, Passed):
                self._open[number] = _Exchange(self, number, told, self._threads[told.lane])
            elif told == "ping":
                self.send((number, None))
            elif exchange := self._open.get(number):
                exchange.hear(told)

    def end(self, number: int) -> None:
        del self._open[number]
        self.send((number, None))


class _Exchange:
    def __init__(self, link: Pages, number: int, passed: Passed, threads: ThreadPoolExecutor):
        self._link, self._number, self._body, self._threads = link, number, passed.body, threads
        self._environ = {"CONTENT_LENGTH": str(len(passed.body))}
        self._reply = DjangoReply(django_handler(), self._environ)
        self._taken = asyncio.Event()
        self._task = asyncio.create_task(self._answer(passed.scope))

    def hear(self, told: Literal["taken", "left"]) -> None:
        if told == "left":
            self._reply.client_left.set()
        self._taken.set()

    async def _answer(self, scope: Scope) -> None:
        """A reply that fails midway is left unfinished, so the client cannot take it for whole."""
        in_api = scope["path"].startswith(lanes.API_PREFIX)
        app = self._django if in_api else GZipMiddleware(self._django, compresslevel=6)
        try:
            await app(scope, asyncio.Future, self._send)  # Neither app receives anything.
        except Exception:
            log.exception("A reply could not be finished")
        finally:
            self._link.end(self._number)

    async def _django(self, scope: Scope, receive: Receive, send: Send) -> None:
        environ = cast(Any, build_environ(cast(Any, scope), cast(Any, BytesIO(self._body))))
        self._environ.update(environ | self._environ)
        loop = asyncio.get_running_loop()
        while not self._reply.finished:
            for message in await loop.run_in_executor(self._threads, self._reply.next_messages):
                await send(message)

    async def _send(self, message: Message) -> None:
        self._link.send((self._number, message))
        if message.get("more_body") and not self._reply.client_left.is_set():
            await self._taken.wait()
            self._taken.clear()
