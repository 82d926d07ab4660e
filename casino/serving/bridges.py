"""Django runs as WSGI on threads; these carry requests to it from the event loop."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from typing import Any, cast

from a2wsgi import WSGIMiddleware
from a2wsgi.wsgi import build_environ
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tables.api.shortcut import finish_command, try_command
from tables.api.tables import HANDED_OVER
from tables.writing.writer import Writer

# Each thread keeps a database connection.
PAGE_THREADS = 6
API_THREADS = 6
BODY_SECONDS = 10


def error(status: int, code: str, message: str) -> JSONResponse:
    return JSONResponse({"error": {"code": code, "message": message}}, status)


class Bridge:
    def __init__(self, writer: Writer) -> None:
        self._django = WSGIHandler()
        self._writer = writer
        self._pages = cast(ASGIApp, WSGIMiddleware(cast(Any, self._django), PAGE_THREADS))
        # Threads of its own, so that slow pages never hold up play.
        self._api_threads = ThreadPoolExecutor(API_THREADS, thread_name_prefix="api")

    async def api(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Small bodies both ways, so one trip to a thread does what takes a2wsgi five."""
        body = (await receive())["body"]
        environ = cast(Any, build_environ(cast(Any, scope), cast(Any, BytesIO(body))))
        environ["CONTENT_LENGTH"] = str(len(body))
        if response := await try_command(environ, body, self._writer):
            await response(scope, receive, send)
            return
        in_thread = asyncio.get_running_loop().run_in_executor
        environ[HANDED_OVER] = []
        messages = await in_thread(self._api_threads, _respond, self._django, environ)
        if handed := environ[HANDED_OVER]:
            response = await finish_command(handed[0], messages[0]["headers"], self._writer)
            await response(scope, receive, send)
            return
        for message in messages:
            await send(message)

    async def pages(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Streams, for exports and files."""
        unsent: int | None = None

        async def end_on_last_byte(message: Message) -> None:
            # a2wsgi ends a response one message late. A client that has by then upgraded the
            # connection to a socket would be cut off by uvicorn's keep-alive timer.
            nonlocal unsent
            if message["type"] == "http.response.start":
                unsent = int(Headers(raw=message["headers"]).get("content-length") or 0) or None
            elif unsent == 0:
                return
            elif unsent is not None and message.get("more_body"):
                unsent -= len(message["body"])
                message["more_body"] = unsent > 0
            await send(message)

        await self._pages(scope, receive, end_on_last_byte)


def _respond(handler: WSGIHandler, environ: dict[str, Any]) -> list[Message]:
    start: dict[str, Any] = {"type": "http.response.start"}

    def start_response(status: str, headers: list[tuple[str, str]]) -> Any:
        start["status"] = int(status[:3])
        start["headers"] = [(k.encode(), v.strip().encode("latin-1")) for k, v in headers]

    response = handler(environ, cast(Any, start_response))
    try:
        return [start, {"type": "http.response.body", "body": b"".join(cast(Any, response))}]
    finally:
        response.close()


async def read_body(scope: Scope, receive: Receive) -> Receive | JSONResponse:
    """Reads it on the loop, so that a slow sender holds no thread, and gives it back whole."""
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0
    promised = next((int(v) for k, v in scope["headers"] if k == b"content-length"), 0)
    whole: Message = {"type": "http.request", "body": b""}

    async def replay() -> Message:
        return whole

    try:
        async with asyncio.timeout(BODY_SECONDS):
            while max(promised, len(whole["body"])) <= limit:
                message = await receive()
                if message["type"] != "http.request":
                    return error(400, "bad_input", "The request was cut short.")
                whole["body"] += message.get("body", b"")
                if not message.get("more_body") and len(whole["body"]) <= limit:
                    return replay
    except TimeoutError:
        refusal = error(408, "bad_input", f"A request's body has {BODY_SECONDS} seconds to arrive.")
        refusal.headers["Connection"] = "close"
        return refusal
    return error(413, "bad_input", f"A request's body is at most {limit} bytes.")
