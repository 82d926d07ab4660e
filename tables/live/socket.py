"""`/ws/tables/ID`: lets a player in, then passes their commands to the writer."""

import asyncio
from collections import deque
from contextlib import suppress

from django.core.exceptions import DisallowedHost
from django.db import Error
from django.utils.translation import get_language_from_request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from ledger import clock
from tables.api.errors import NOT_SIGNED_IN, status_of
from tables.blackjack.refusals import EXCLUDED, Refusal, RefusedError, gettext_noop
from tables.live.credentials import agreed_subprotocol, identify
from tables.live.frames import Frames
from tables.live.hub import Hub
from tables.live.scopes import error_for, request_of
from tables.live.watcher import TRY_AGAIN, EarlyRefusal, Watcher
from tables.reading.off_loop import off_loop
from tables.wording import stops
from tables.writing import admission
from tables.writing.messages import UNAVAILABLE, Request
from tables.writing.visiting import visit
from tables.writing.writer_link import WriterLink

SOCKETS_PER_PLAYER = 16
TOO_MANY_SOCKETS = Refusal("rate_limited", gettext_noop("You have too many tables open."))


async def serve_socket(
    scope: Scope, receive: Receive, send: Send, table: str, hub: Hub, writer: WriterLink
) -> None:
    # Starlette handles only the opening and closing. Messages go through `Frames`.
    socket = WebSocket(scope, receive, send)
    try:
        watcher = await off_loop(_let_in, scope, table, may_wait=True)
    except RefusedError as error:
        return await _turn_away(socket, error.refusal)
    except Error:
        return await _turn_away(socket, UNAVAILABLE)
    player = watcher.credential.player
    if hub.sockets_by_player[player] >= SOCKETS_PER_PLAYER:
        return await _turn_away(socket, TOO_MANY_SOCKETS)
    hub.sockets_by_player[player] += 1
    try:
        with suppress(WebSocketDisconnect, OSError):
            await socket.accept(agreed_subprotocol(scope["subprotocols"]))
            await _converse(socket, watcher, hub, writer)
    finally:
        hub.sockets_by_player[player] -= 1
        if not hub.sockets_by_player[player]:
            del hub.sockets_by_player[player]
    return None


def _let_in(scope: Scope, table: str) -> Watcher:
    request = request_of(scope)
    try:
        credential = identify(request, scope["subprotocols"])
    except (DisallowedHost, ValueError):
        credential = None
    if credential is None:
        raise RefusedError(NOT_SIGNED_IN)
    snapshot = visit(table, credential.player)
    if (wallet := snapshot.wallet_states[credential.player]).terms.suspended:
        raise RefusedError(stops.explained(EXCLUDED, wallet, clock.now()))
    return Watcher(Frames.of(scope), credential, get_language_from_request(request), snapshot)


async def _turn_away(socket: WebSocket, refusal: Refusal) -> None:
    body = {"error": error_for(socket.scope, refusal)}
    await socket.send_denial_response(JSONResponse(body, status_of(refusal.code)))


async def _converse(socket: WebSocket, watcher: Watcher, hub: Hub, writer: WriterLink) -> None:
    frames = Frames.of(socket.scope)
    frames.on_message = _Commands(frames, watcher, writer).hear
    watcher.greet()
    hub.join(watcher)
    # Messages go to `on_message`, so all that can be received here is that the client has left.
    left = asyncio.create_task(socket.receive())
    dropped = asyncio.create_task(watcher.dropped.wait())
    try:
        await asyncio.wait([left, dropped], return_when=asyncio.FIRST_COMPLETED)
    finally:
        hub.leave(watcher)
        watcher.drop(TRY_AGAIN)
        frames.on_message = None
    if left.cancel():
        with suppress(TimeoutError, RuntimeError):
            # Closing would wait for ever on a client that has stopped reading.
            async with asyncio.timeout(1):
                await socket.close(watcher.close_code or TRY_AGAIN)


class _Commands:
    """Passes a socket's commands to the writer, each once the one before has been answered.

    Replies therefore keep their order, and a flood of commands waits in the sender's own socket.
    """

    def __init__(self, frames: Frames, watcher: Watcher, writer: WriterLink) -> None:
        self._frames, self._watcher, self._writer = frames, watcher, writer
        self._unanswered: deque[str | bytes] = deque()
        watcher.on_answer = self._answered

    def hear(self, text: str | bytes) -> None:
        self._unanswered.append(text)
        if len(self._unanswered) == 1:
            self._pass_on()
        else:
            self._frames.set_reading(False)

    def _answered(self) -> None:
        self._unanswered.popleft()
        if self._unanswered:
            self._writer.loop.call_soon(self._pass_on)  # Other sockets get their turn first.
            self._frames.set_reading(len(self._unanswered) == 1)

    def _pass_on(self) -> None:
        text, watcher = self._unanswered[0], self._watcher
        if watcher.close_code:
            return
        try:
            command = admission.admit(text, watcher.credential.player)
        except RefusedError as error:
            watcher.post(EarlyRefusal(admission.command_id_in(text), error.refusal))
        else:
            self._writer.offer(Request(watcher.table.id, command, sender=watcher))
