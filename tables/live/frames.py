"""uvicorn's WebSocket connection, with messages passed by plain calls once it is open.

Through ASGI, each command would wake one task to be received and another to be answered. ASGI still
opens and closes the socket.
"""

from collections.abc import Callable
from typing import Any, cast

from starlette.types import Scope
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.http11 import Request
from websockets.protocol import State

_EXTENSION = "casino.frames"


class Frames(WebSocketsSansIOProtocol):
    on_message: Callable[[str | bytes], None] | None = None

    @staticmethod
    def of(scope: Scope) -> "Frames":
        return cast(Frames, scope["extensions"][_EXTENSION])

    @property
    def unsent_bytes(self) -> int:
        return self.transport.get_write_buffer_size()

    def send_text(self, utf8: bytes) -> None:
        """Never waits. Nothing is sent once either side has begun to close."""
        if self.conn.state is State.OPEN and not self.transport.is_closing():
            self.conn.send_text(utf8)
            self.transport.write(b"".join(self.conn.data_to_send()))

    def set_reading(self, reading: bool) -> None:
        self.read_paused = not reading
        if not self.transport.is_closing():
            self.transport.resume_reading() if reading else self.transport.pause_reading()

    def handle_connect(self, event: Request) -> None:
        super().handle_connect(event)
        if not self.close_sent:
            cast(dict[str, Any], self.scope["extensions"])[_EXTENSION] = self

    def send_receive_event_to_app(self) -> None:
        data = b"".join(self.frames)
        try:
            message = data.decode() if self.curr_msg_data_type == "text" else data
        except UnicodeDecodeError:
            return super().send_receive_event_to_app()  # uvicorn closes the socket for this.
        self.frames = []
        if self.on_message:
            self.on_message(message)
        return None
