"""The play process: it routes each connection, and itself serves sockets, commands and files."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import lru_cache
from ipaddress import ip_address
from socket import socket
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.db import Error
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.routing import Router
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket

from casino.serving import metrics, static
from casino.serving.bridges import Bridge, PagesLink, refuse
from casino.serving.errors import error, unavailable
from casino.serving.sessions import CONSOLE
from ledger.refusals import Refusal, gettext_noop
from tables.live.hub import Hub
from tables.live.lanes import COMMANDS
from tables.live.relay import Relay
from tables.live.rest import RestCommands
from tables.live.socket import serve_room, serve_table
from tables.reading.off_loop import off_loop
from tables.writing import heartbeat, writer
from tables.writing.messages import NOT_FOUND
from tables.writing.writer_link import WriterLink

_NOT_ON_THE_LAN = Refusal(
    "forbidden", gettext_noop("That is not open to your part of the network.")
)
_HEALTH_READ_SECONDS = 5
_SOCKET_PATH = re.compile(r"/ws/(tables|rooms)/([\w-]{1,64})", re.ASCII)


class PlayLinks(NamedTuple):
    writer: socket
    pages: socket
    downloads: socket


class Site:
    def __init__(self, links: PlayLinks, origin: str) -> None:
        """`origin` identifies this `casino serve` in Redis, so it can skip its own messages."""
        self._links, self._origin = links, origin
        self._lifespan = Router(lifespan=self._running)
        self._hub = Hub()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._lifespan(scope, receive, send)
        elif settings.LAN_ADDRESSES and not lan_admits(scope["client"][0], scope["path"]):
            await refuse(scope, 403, _NOT_ON_THE_LAN)(scope, receive, send)
        elif scope["type"] == "websocket":
            await self._socket(scope, receive, send)
        elif scope["path"].startswith(settings.STATIC_URL):
            await (await static.reply(scope))(scope, receive, send)
        elif scope["path"] == "/healthz":
            health = unavailable() if self._stopped_here() else JSONResponse({"status": "ok"})
            await health(scope, receive, send)
        elif scope["path"] == "/healthz/all":
            await (await self._whole_health())(scope, receive, send)
        elif scope["path"] == "/metrics" and metrics.has_token(Headers(scope=scope)):
            # This skips Django's checks on host and HTTPS, so each machine can be scraped directly.
            await (await _scrape())(scope, receive, send)
        else:
            await self._request(scope, receive, send)

    def _stopped_here(self) -> set[str]:
        """What this web process cannot do, so that a load balancer should choose another."""
        takes_bets = self._writer.healthy and self._bridge.has_room(COMMANDS)
        works = {"bets": takes_bets, "pages": not self._pages.is_silent}
        return {name for name in works if not works[name]}

    async def _whole_health(self) -> Response:
        clocks_run = False
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(_HEALTH_READ_SECONDS):
                clocks_run = await off_loop(heartbeat.clocks_are_running)
        stopped = self._stopped_here() | self._writer.silent | (set() if clocks_run else {"clocks"})
        if not (names := sorted(stopped)):
            return JSONResponse({"status": "ok"})
        problem = {"code": "unavailable", "message": f"Stopped: {', '.join(names)}."}
        return JSONResponse({"error": problem, "stopped": names}, 503)

    async def _request(self, scope: Scope, receive: Receive, send: Send) -> None:
        if problem := misconfiguration(scope):
            await error(400, "bad_input", problem)(scope, receive, send)
            return
        restore_port(scope)
        await self._bridge(scope, receive, send)

    async def _socket(self, scope: Scope, receive: Receive, send: Send) -> None:
        restore_port(scope)
        if not (address := _SOCKET_PATH.fullmatch(scope["path"])):
            await refuse(scope, 404, NOT_FOUND)(scope, receive, send)
            return
        client, name = WebSocket(scope, receive, send), address[2].lower()
        self._writer.open_sockets += 1
        try:
            if address[1] == "rooms":
                await serve_room(client, name, self._hub)
            else:
                await serve_table(client, name, self._hub, self._writer)
        finally:
            self._writer.open_sockets -= 1

    @asynccontextmanager
    async def _running(self, _: object) -> AsyncIterator[None]:
        hub, links = self._hub, self._links
        self._writer = await WriterLink(hub.deliver, hub.watchers).connect(links.writer)
        writer.running = self._writer
        self._pages = await PagesLink().connect(links.pages)
        downloads = await PagesLink().connect(links.downloads)
        self._bridge = Bridge(self._pages, downloads, RestCommands(self._writer))
        if settings.REDIS_URL:
            on_loop = asyncio.get_running_loop().call_soon_threadsafe
            Relay(settings.REDIS_URL, self._origin).listen(lambda ids: on_loop(hub.nudge, ids))
        tasks = [
            asyncio.create_task(job()) for job in (hub.run, self._pages.watch, downloads.watch)
        ]
        yield
        for task in tasks:
            task.cancel()


def lan_admits(client: str, path: str) -> bool:
    """Lets the local network play, but keeps the console and the metrics to this machine."""
    address = ip_address(client)
    return address.is_loopback if path.startswith((CONSOLE, "/metrics")) else not address.is_global


async def _scrape() -> Response:
    try:
        text = await off_loop(metrics.render, may_wait=True)
        return Response(text, media_type=CONTENT_TYPE_LATEST)
    except Error:
        return unavailable()


log = logging.getLogger(__name__)

_SIGNS_OF_A_PROXY = ("x-forwarded-for", "x-forwarded-proto", "x-real-ip", "forwarded")


def restore_port(scope: Scope) -> None:
    """Adds the public port to Host, from which links are built. nginx's `$host` leaves it out."""
    public = urlsplit(settings.PUBLIC_URL)
    if public.port not in (None, 443):
        headers = MutableHeaders(scope=scope)
        if headers.get("host", "").lower() == public.netloc.rpartition(":")[0]:
            headers["host"] = public.netloc


def misconfiguration(scope: Scope) -> str | None:
    """Says what is wrong with the proxy, if a redirect to HTTPS would loop for ever."""
    if not settings.PUBLIC_URL or scope["scheme"] == "https":
        return None
    headers = Headers(scope=scope)
    protocol = headers.get("x-forwarded-proto")
    if protocol == "http" or not any(name in headers for name in _SIGNS_OF_A_PROXY):
        return None  # The visitor really came by plain HTTP.
    if protocol == "https":
        _log_once(f"Add {scope['client'][0]} to CASINO_PROXIES, if that is your proxy's address.")
        return "The proxy in front of this site is not in CASINO_PROXIES. The log has its address."
    problem = "The proxy must send `X-Forwarded-Proto: https`, and be in CASINO_PROXIES."
    _log_once(problem)
    return problem


@lru_cache(maxsize=64)
def _log_once(advice: str) -> None:
    log.error("A forwarded request was refused. %s", advice)
