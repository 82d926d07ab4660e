"""`/ws/tables/ID`: lets a player in, then passes their commands to the writer."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from django.http import HttpRequest
from django.utils.translation import get_language_from_request
from starlette.websockets import WebSocket

from ledger import clock
from ledger.refusals import RefusedError
from tables.blackjack.refusals import EXCLUDED
from tables.live import handshake
from tables.live.credentials import Credential
from tables.live.frames import Frames
from tables.live.hub import Hub
from tables.live.watcher import TRY_AGAIN, EarlyRefusal, Watcher
from tables.reading.access import NOBODY
from tables.wording import stops
from tables.writing import admission
from tables.writing.messages import NOT_FOUND, Request
from tables.writing.visiting import look_at
from tables.writing.writer_link import WriterLink


async def serve_socket(socket: WebSocket, table: str, hub: Hub, writer: WriterLink) -> None:
    # Starlette handles only the opening and closing. Messages go through `Frames`.
    frames = Frames.of(socket.scope)
    await handshake.serve(
        socket, partial(_let_in, frames, table), partial(_conversing, frames, hub, writer)
    )


def _let_in(
    frames: Frames, table: str, request: HttpRequest, credential: Credential | None
) -> Watcher:
    snapshot, viewer = look_at(table, request, credential.player if credential else None)
    if viewer:
        credential = handshake.credential_of(viewer, request, credential)
    assert credential
    if (wallet := snapshot.wallet_states[credential.player]).terms.suspended:
        raise RefusedError(stops.explained(EXCLUDED, wallet, clock.now()))
    return Watcher(frames, credential, get_language_from_request(request), snapshot, viewer)


@contextmanager
def _conversing(frames: Frames, hub: Hub, writer: WriterLink, watcher: Watcher) -> Iterator[None]:
    frames.on_message = _Commands(frames, watcher, writer).hear
    watcher.greet()
    hub.join(watcher)
    try:
        yield
    finally:
        hub.leave(watcher)
        watcher.drop(TRY_AGAIN)
        frames.on_message = None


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
