"""`/ws/tables/ID`: lets a player in, then passes their commands to the writer."""

import asyncio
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
from tables.live.credentials import identify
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
    # Starlette handles only the opening and closing. Messages use `send` and `receive` directly.
    socket = WebSocket(scope, receive, send)
    try:
        watcher = await off_loop(_let_in, scope, send, table, may_wait=True)
    except RefusedError as error:
        return await _turn_away(socket, error.refusal)
    except Error:
        return await _turn_away(socket, UNAVAILABLE)
    player = watcher.credential.player
    if hub.sockets_by_player[player] >= SOCKETS_PER_PLAYER:
        return await _turn_away(socket, TOO_MANY_SOCKETS)
    hub.sockets_by_player[player] += 1
    hub.join(watcher)
    try:
        with suppress(WebSocketDisconnect, OSError):
            await socket.accept()
            await _converse(socket, receive, watcher, writer)
    finally:
        hub.leave(watcher)
        hub.sockets_by_player[player] -= 1
        if not hub.sockets_by_player[player]:
            del hub.sockets_by_player[player]
    return None


def _let_in(scope: Scope, send: Send, table: str) -> Watcher:
    request = request_of(scope)
    try:
        credential = identify(request)
    except (DisallowedHost, ValueError):
        credential = None
    if credential is None:
        raise RefusedError(NOT_SIGNED_IN)
    snapshot = visit(table, credential.player)
    if (wallet := snapshot.wallet_states[credential.player]).terms.suspended:
        raise RefusedError(stops.explained(EXCLUDED, wallet, clock.now()))
    return Watcher(send, credential, get_language_from_request(request), snapshot)


async def _turn_away(socket: WebSocket, refusal: Refusal) -> None:
    body = {"error": error_for(socket.scope, refusal)}
    await socket.send_denial_response(JSONResponse(body, status_of(refusal.code)))


async def _converse(
    socket: WebSocket, receive: Receive, watcher: Watcher, writer: WriterLink
) -> None:
    sending = asyncio.create_task(watcher.send_all())
    hearing = asyncio.create_task(_hear(receive, watcher, writer))
    try:
        await asyncio.wait([sending, hearing], return_when=asyncio.FIRST_COMPLETED)
    finally:
        sending.cancel()
        hearing.cancel()
    left, fault = await asyncio.gather(hearing, sending, return_exceptions=True)
    if isinstance(left, asyncio.CancelledError):
        with suppress(TimeoutError, RuntimeError):
            # Closing would wait for ever on a client that has stopped reading.
            async with asyncio.timeout(1):
                await socket.close(watcher.close_code or TRY_AGAIN)
    for ending in (left, fault):
        expected = WebSocketDisconnect | OSError | OverflowError | Error
        if isinstance(ending, Exception) and not isinstance(ending, expected):
            raise ending


async def _hear(receive: Receive, watcher: Watcher, writer: WriterLink) -> None:
    """Passes the socket's commands to the writer, each once the one before has been answered.

    Replies therefore keep their order, and a flood of commands waits in the sender's own socket.
    """
    player = watcher.credential.player
    while (message := await receive())["type"] == "websocket.receive":
        text = message.get("text") or message.get("bytes") or ""
        if not watcher.answered.is_set():
            await watcher.answered.wait()
        watcher.answered.clear()
        try:
            command = admission.admit(text, player)
        except RefusedError as error:
            watcher.post(EarlyRefusal(admission.command_id_in(text), error.refusal))
            continue
        writer.offer(Request(watcher.table.id, command, sender=watcher))
