"""Routes each connection, and starts and stops what a web process runs."""

import asyncio
import re
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from ipaddress import ip_address
from typing import Any, cast

from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import JSONResponse
from starlette.routing import Router
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket

import casino.celery  # noqa: F401  Tasks that a page sends need the app.
from casino import metrics
from casino.sessions import CONSOLE
from tables.live.hub import Hub
from tables.live.relay import Relay
from tables.live.socket import serve_socket
from tables.writing import writer

PAGE_THREADS = 8
API_THREADS = 16
WAITING_LIMIT = 1024  # Requests that may wait for a thread.
_SOCKET_PATH = re.compile(r"/ws/tables/([\w-]{1,64})", re.ASCII)


class Site:
    def __init__(self) -> None:
        # Files are served from the packages, so WhiteNoise has no use for a STATIC_ROOT.
        warnings.filterwarnings("ignore", "No directory at")
        django = cast(Any, WSGIHandler())
        # Threads of their own, so that slow pages never hold up play.
        self._api = cast(ASGIApp, WSGIMiddleware(django, API_THREADS))
        self._pages = GZipMiddleware(
            cast(ASGIApp, WSGIMiddleware(django, PAGE_THREADS)), compresslevel=6
        )
        self._lifespan = Router(lifespan=self._running)
        self._writer = writer.Writer(alone=not settings.REDIS_URL)
        self._hub = Hub()
        self._waiting = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._lifespan(scope, receive, send)
        elif refusal := self._objection(scope):
            await refusal(scope, receive, send)
        elif scope["type"] == "websocket":
            await self._socket(scope, receive, send)
        elif scope["path"] == "/healthz":
            healthy = JSONResponse({"status": "ok"})
            await (healthy if self._writer.healthy else _unavailable())(scope, receive, send)
        else:
            self._waiting += 1
            try:
                app = self._api if scope["path"].startswith("/api/v1/") else self._pages
                await app(scope, receive, send)
            finally:
                self._waiting -= 1

    def _objection(self, scope: Scope) -> JSONResponse | None:
        if settings.LAN_ADDRESSES and not lan_admits(scope["client"][0], scope["path"]):
            return _error(403, "forbidden", "That is not open to your part of the network.")
        if self._waiting >= WAITING_LIMIT:
            return _unavailable()
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0
        for name, value in scope["headers"]:
            if name == b"content-length" and int(value) > limit:
                return _error(413, "bad_input", f"A request's body is at most {limit} bytes.")
        return None

    async def _socket(self, scope: Scope, receive: Receive, send: Send) -> None:
        if address := _SOCKET_PATH.fullmatch(scope["path"]):
            with metrics.sockets.track_inprogress():
                socket = WebSocket(scope, receive, send)
                await serve_socket(socket, address[1], self._hub, self._writer)
        else:
            await _error(404, "not_found", "There is no such table.")(scope, receive, send)

    @asynccontextmanager
    async def _running(self, _: object) -> AsyncIterator[None]:
        on_loop = asyncio.get_running_loop().call_soon_threadsafe
        writer.listeners += [partial(on_loop, self._hub.deliver), metrics.count]
        if settings.REDIS_URL:
            relay = Relay(settings.REDIS_URL)
            writer.listeners.append(relay.announce)
            relay.listen(partial(on_loop, self._hub.nudge))
        writer.running = self._writer
        self._writer.start()
        chores = [self._hub.patrol(), self._hub.refresh_when_nudged()]
        tasks = [asyncio.create_task(chore) for chore in chores]
        yield
        for task in tasks:
            task.cancel()
        self._writer.stop()
        writer.listeners.clear()


def lan_admits(client: str, path: str) -> bool:
    """The local network may play; only this machine may operate."""
    address = ip_address(client)
    return address.is_loopback if path.startswith((CONSOLE, "/metrics")) else not address.is_global


def _error(status: int, code: str, message: str) -> JSONResponse:
    return JSONResponse({"error": {"code": code, "message": message}}, status)


def _unavailable() -> JSONResponse:
    return _error(503, "unavailable", "The casino cannot answer just now. Try again shortly.")
