"""Carries each request from the event loop to its lane's threads, where Django runs as WSGI."""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from typing import Any, cast

from a2wsgi.wsgi import build_environ
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.urls import get_resolver
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import Message, Receive, Scope, Send

from casino.serving.errors import error
from casino.serving.replies import DjangoReply
from tables.api.shortcut import finish_command, try_command
from tables.api.tables import HANDED_OVER
from tables.blackjack.refusals import Refusal, gettext_noop
from tables.live import lanes
from tables.live.lanes import Lane
from tables.live.scopes import error_for
from tables.writing.writer import Writer

BODY_SECONDS = 10
_TOO_BUSY = Refusal("unavailable", gettext_noop("The casino is very busy. Try again in a moment."))


class Bridge:
    def __init__(self, writer: Writer) -> None:
        self._django = WSGIHandler()
        self._writer = writer
        self._threads = {lane: ThreadPoolExecutor(lane.threads, lane.name) for lane in lanes.LANES}
        self._requests = Counter[Lane]()
        get_resolver().check()  # Imports every view now, which would otherwise stall the loop.

    def has_room(self, lane: Lane) -> bool:
        return self._requests[lane] < lane.limit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        body = await read_body(scope, receive)
        if isinstance(body, JSONResponse):
            return await body(scope, receive, send)
        environ = cast(Any, build_environ(cast(Any, scope), cast(Any, BytesIO(body))))
        environ["CONTENT_LENGTH"] = str(len(body))
        lane = lanes.lane_for(scope["method"], scope["path"])
        if not self.has_room(lane):
            return await _too_busy(scope)(scope, receive, send)
        self._requests[lane] += 1
        try:
            if lane is lanes.COMMANDS:
                return await self._play(environ, body, scope, receive, send)
            return await self._answer(environ, lane, receive, send)
        finally:
            self._requests[lane] -= 1

    async def _play(
        self, environ: dict[str, Any], body: bytes, scope: Scope, receive: Receive, send: Send
    ) -> None:
        if response := await try_command(environ, body, self._writer):
            return await response(scope, receive, send)
        environ[HANDED_OVER] = []
        messages = await self._next_messages(DjangoReply(self._django, environ), lanes.COMMANDS)
        if handed := environ[HANDED_OVER]:
            response = await finish_command(handed[0], messages[0]["headers"], self._writer)
            return await response(scope, receive, send)
        for message in messages:
            await send(message)
        return None

    async def _answer(
        self, environ: dict[str, Any], lane: Lane, receive: Receive, send: Send
    ) -> None:
        """Sends Django's reply. One that fails midway is never ended, so the client can tell."""
        reply, watching = DjangoReply(self._django, environ), None
        # A quick change, such as a limit or a break, is made even if no one awaits the answer.
        if lane in lanes.SLOW_LANES or environ["REQUEST_METHOD"] in lanes.READING_METHODS:
            watching = asyncio.create_task(_notice_leaving(receive, reply))
        try:
            while not reply.finished:
                for message in await self._next_messages(reply, lane):
                    await send(message)
        finally:
            reply.client_left.set()  # This also stops a running calculation when the server stops.
            if watching:
                watching.cancel()

    async def _next_messages(self, reply: DjangoReply, lane: Lane) -> list[Message]:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads[lane], reply.next_messages)


async def _notice_leaving(receive: Receive, reply: DjangoReply) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    reply.client_left.set()


def refuse(scope: Scope, status: int, refusal: Refusal) -> JSONResponse:
    return error(status, **error_for(scope, refusal))


def _too_busy(scope: Scope) -> Response:
    response: Response = refuse(scope, 503, _TOO_BUSY)
    if not scope["path"].startswith(lanes.API_PREFIX):
        response = PlainTextResponse(error_for(scope, _TOO_BUSY)["message"], 503)
    response.headers["Retry-After"] = "5"
    return response


async def read_body(scope: Scope, receive: Receive) -> bytes | JSONResponse:
    """Reads the body on the event loop, so that a slow sender does not occupy a thread."""
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0
    promised = next((int(v) for k, v in scope["headers"] if k == b"content-length"), 0)
    body = b""
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while max(promised, len(body)) <= limit:
                message = await receive()
                if message["type"] != "http.request":
                    return error(400, "bad_input", "The request was cut short.")
                body += bytes(message.get("body", b""))
                if not message.get("more_body") and len(body) <= limit:
                    return body
    except TimeoutError:
        sentence = gettext_noop("A request's body has %(seconds)s seconds to arrive.")
        refusal = refuse(scope, 408, Refusal("bad_input", sentence, {"seconds": BODY_SECONDS}))
        refusal.headers["Connection"] = "close"
        return refusal
    sentence = gettext_noop("A request's body is at most %(bytes)s bytes.")
    return refuse(scope, 413, Refusal("bad_input", sentence, {"bytes": limit}))
