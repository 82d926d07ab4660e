"""uvicorn's HTTP connection, with limits on headers' size and on clients that stop reading."""

import asyncio
import socket
from contextlib import suppress
from http import HTTPStatus

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from casino.serving.errors import error

HEAD_BYTES = 32 * 1024  # The request line and the headers together.
STALL_SECONDS = 30
_LINGER_SECONDS = 2
_UNSENT_BYTES = 128 * 1024
_SYSTEM_DEFAULT = 0


class BoundedConnection(HttpToolsProtocol):
    # The parser does not report a header until it ends, so the bytes fed to it are counted too.
    _head_bytes = 0
    _refused = False
    _stall_check: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._limit_unsent(_UNSENT_BYTES)

    def data_received(self, data: bytes) -> None:
        if self._refused:
            return
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > HEAD_BYTES and not (self._refused or self.transport.is_closing()):
            self._refuse_head()

    def on_headers_complete(self) -> None:
        size = len(self.url) + sum(len(name) + len(value) + 4 for name, value in self.headers)
        if size > HEAD_BYTES:
            self._refuse_head()
            raise OverflowError  # Nothing but an exception stops the parser.
        self._head_bytes = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def send_400_response(self, msg: str) -> None:
        if not self._refused:
            super().send_400_response(msg)

    def _refuse_head(self) -> None:
        self._refused = True
        if self.cycle and self.cycle.response_started and not self.cycle.response_complete:
            # This connection is still sending an earlier reply, which a refusal would corrupt.
            self.transport.abort()
            return
        too_long = len(getattr(self, "url", b"")) > HEAD_BYTES
        status = HTTPStatus(414 if too_long else 431)
        message = f"A request's address and headers are at most {HEAD_BYTES} bytes together."
        body = bytes(error(status, "bad_input", message).body)
        head = (
            f"HTTP/1.1 {status.value} {status.phrase}\r\ncontent-type: application/json\r\n"
            f"content-length: {len(body)}\r\nconnection: close\r\n\r\n"
        )
        self.transport.write(head.encode() + body)
        # Closing while the client still sends would reset the connection, and lose the answer.
        self.loop.call_later(_LINGER_SECONDS, self.transport.abort)

    def pause_writing(self) -> None:
        super().pause_writing()
        self._watch_for_stall()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._stop_watching()

    def handle_websocket_upgrade(self) -> None:
        self._stop_watching()
        self._limit_unsent(_SYSTEM_DEFAULT)
        super().handle_websocket_upgrade()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_watching()

    def _limit_unsent(self, size: int) -> None:
        """Stops the kernel buffering megabytes, which would make a slow reader look stalled."""
        with suppress(AttributeError, OSError):  # Not every system has this option.
            connection = self.transport.get_extra_info("socket")
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, size)

    def _watch_for_stall(self, unsent_before: int | None = None) -> None:
        """Drops the connection if the client takes nothing between one check and the next."""
        unsent = self.transport.get_write_buffer_size()
        if unsent == unsent_before:
            self.transport.abort()
        else:
            self._stall_check = self.loop.call_later(STALL_SECONDS, self._watch_for_stall, unsent)

    def _stop_watching(self) -> None:
        if self._stall_check:
            self._stall_check.cancel()
