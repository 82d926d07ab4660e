"""The two sockets. `/ws/tables/ID` passes commands to the writer, and `/ws/rooms/ID` takes none."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from django.http import HttpRequest
from starlette.websockets import WebSocket

from ledger import clock
from ledger.refusals import RefusedError
from tables.blackjack.refusals import EXCLUDED
from tables.live import handshake
from tables.live.credentials import Credential
from tables.live.follower import Follower
from tables.live.frames import Frames
from tables.live.hub import Hub
from tables.live.watcher import EarlyRefusal, Watcher
from tables.reading.access import NOBODY
from tables.rooms.views import look_at_room
from tables.wording import stops
from tables.wording.languages import language_of
from tables.writing import admission
from tables.writing.messages import NOT_FOUND, Request
from tables.writing.visiting import look_at
from tables.writing.writer_link import WriterLink


async def serve_table(socket: WebSocket, table: str, hub: Hub, writer: WriterLink) -> None:
    frames = Frames.of(socket.scope)

    def let_in(request: HttpRequest, credential: Credential | None) -> Watcher:
        snapshot, viewer = look_at(table, request, credential.player if credential else None)
        if viewer:
            credential = handshake.credential_of(viewer, request, credential)
        assert credential
        if (wallet := snapshot.wallet_states[credential.player]).terms.suspended:
            raise RefusedError(stops.explained(EXCLUDED, wallet, clock.now()))
        return Watcher(frames, credential, language_of(request), snapshot, viewer)

    @contextmanager
    def playing(watcher: Watcher) -> Iterator[None]:
        frames.on_message = _Commands(frames, watcher, writer).hear
        with hub.watching(watcher):
            yield
        frames.on_message = None

    await handshake.serve(socket, let_in, playing)


async def serve_room(socket: WebSocket, room: str, hub: Hub) -> None:
    def let_in(request: HttpRequest, caller: Credential | None) -> Follower:
        view, viewer = look_at_room(room, request, caller.player if caller else None)
        credential = handshake.credential_of(viewer, request, caller)
        return Follower(Frames.of(socket.scope), credential, viewer, view)

    await handshake.serve(socket, let_in, hub.following)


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
            if watcher.credential.player == NOBODY:
                raise RefusedError(NOT_FOUND)
            command = admission.admit(text, watcher.credential.player)
        except RefusedError as error:
            watcher.post(EarlyRefusal(admission.command_id_in(text), error.refusal))
        else:
            self._writer.offer(Request(watcher.table.id, command, sender=watcher))
