"""What the sockets of tables and rooms share: how one is let in, written to and closed."""

import asyncio
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from io import BytesIO
from typing import Any, TypeVar

from a2wsgi.wsgi import build_environ
from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.core.handlers.wsgi import WSGIRequest
from django.db import Error
from django.http import HttpRequest
from django.utils import translation
from starlette.responses import JSONResponse
from starlette.types import Scope
from starlette.websockets import WebSocket, WebSocketDisconnect

from ledger.codec import encode
from ledger.refusals import Refusal, RefusedError, gettext_noop
from tables.api import cookies, replies
from tables.api.errors import status_of
from tables.live.credentials import Credential, agreed_subprotocol, identify
from tables.live.frames import Frames
from tables.reading.access import NOBODY, Viewer
from tables.reading.off_loop import off_loop
from tables.wording.languages import language_of
from tables.writing.messages import NOT_SIGNED_IN, UNAVAILABLE

SOCKETS_PER_PLAYER = 16
# A television takes one socket for its room, and one for each of up to ten tables.
ROOM_SOCKETS_PER_MEMBER = 48
WATCHING_SOCKETS_PER_ROOM = 256
TOO_MANY_SOCKETS = Refusal("rate_limited", gettext_noop("You have too many tables open."))
UNSENT_BYTES = 512 * 1024
SIGNED_OUT, SUSPENDED, SHUT_OUT, TRY_AGAIN = 4401, 4403, 4404, 1013

_open_sockets: Counter[Hashable] = Counter()


class Client:
    """An open socket, at a table or in a room."""

    def __init__(self, frames: Frames, credential: Credential, viewer: Viewer | None) -> None:
        self.credential = credential
        self.viewer = viewer  # This is None at a table that belongs to no room.
        self.close_code: int | None = None
        self.dropped = asyncio.Event()
        self._frames = frames

    def greet(self) -> None:
        """Sends the socket's first message."""
        raise NotImplementedError

    def send(self, message: dict[str, Any]) -> None:
        """Never waits, so a slow socket delays no one else. One that is far behind is dropped."""
        if self._frames.unsent_bytes > UNSENT_BYTES:
            self.drop(TRY_AGAIN)
        elif self.close_code is None:
            self._frames.send_text(encode(message))

    def drop(self, code: int) -> None:
        """Asks for the socket to be closed. If this is called twice, the first code is sent."""
        self.close_code = self.close_code or code
        self.dropped.set()


C = TypeVar("C", bound=Client)


async def serve(
    socket: WebSocket,
    let_in: Callable[[HttpRequest, Credential | None], C],
    attending: Callable[[C], AbstractContextManager[None]],
) -> None:
    """Serves one socket, from its opening to its close.

    `let_in` makes the client or raises RefusedError. It runs on a thread, so that it can query.
    `attending` is entered once the socket is open, and left when either side ends it.
    """
    try:
        client = await off_loop(lambda: let_in(*_caller(socket)), may_wait=True)
        with _counted(client), suppress(WebSocketDisconnect, OSError):
            await socket.accept(agreed_subprotocol(socket.scope["subprotocols"]))
            await _stay(socket, client, attending(client))
    except RefusedError as error:
        await _turn_away(socket, error.refusal)
    except Error:
        await _turn_away(socket, UNAVAILABLE)


def credential_of(viewer: Viewer, request: HttpRequest, player: Credential | None) -> Credential:
    """The sign-in that a room's viewer must keep to stay connected. A watching link needs none."""
    if player and viewer.player:
        return player
    console = request.COOKIES[settings.CONSOLE_COOKIE_NAME] if viewer.is_staff else None
    return Credential(NOBODY, session_key=console)


def request_of(scope: Scope) -> WSGIRequest:
    """Django's view of the headers and cookies, for code that runs outside its middleware."""
    scope = {**scope, "method": "GET", "http_version": "1.1"}
    request = WSGIRequest(build_environ(scope, BytesIO()))  # type: ignore[arg-type]
    cookies.use_plain_names(request)
    return request


def error_for(scope: Scope, refusal: Refusal) -> dict[str, Any]:
    """A refusal's code, with its message in the caller's language."""
    with translation.override(language_of(request_of(scope))):
        return replies.error(refusal)


def _caller(socket: WebSocket) -> tuple[HttpRequest, Credential | None]:
    request = request_of(socket.scope)
    try:
        return request, identify(request, socket.scope["subprotocols"])
    except (DisallowedHost, ValueError) as error:
        raise RefusedError(NOT_SIGNED_IN) from error


@contextmanager
def _counted(client: Client) -> Iterator[None]:
    key, limit = _allowance(client)
    if _open_sockets[key] >= limit:
        raise RefusedError(TOO_MANY_SOCKETS)
    _open_sockets[key] += 1
    try:
        yield
    finally:
        _open_sockets[key] -= 1
        if not _open_sockets[key]:
            del _open_sockets[key]


def _allowance(client: Client) -> tuple[Hashable, int]:
    """The group of sockets that this one belongs to, and how many of them may be open."""
    if client.viewer is None:
        return client.credential.player, SOCKETS_PER_PLAYER
    if client.viewer.player:
        return ("member", client.viewer.player), ROOM_SOCKETS_PER_MEMBER
    return ("room", client.viewer.room), WATCHING_SOCKETS_PER_ROOM


async def _turn_away(socket: WebSocket, refusal: Refusal) -> None:
    body = {"error": error_for(socket.scope, refusal)}
    await socket.send_denial_response(JSONResponse(body, status_of(refusal.code)))


async def _stay(socket: WebSocket, client: Client, attending: AbstractContextManager[None]) -> None:
    client.greet()
    with attending:
        # Messages go through `Frames`, so all that can be received here is that the client left.
        left = asyncio.create_task(socket.receive())
        dropped = asyncio.create_task(client.dropped.wait())
        await asyncio.wait([left, dropped], return_when=asyncio.FIRST_COMPLETED)
    client.drop(TRY_AGAIN)  # Whichever side ended the socket, nothing more is sent or played.
    dropped.cancel()
    if left.cancel():
        with suppress(TimeoutError, RuntimeError):
            # Closing would wait for ever on a client that has stopped reading.
            async with asyncio.timeout(1):
                await socket.close(client.close_code or TRY_AGAIN)
