"""Messages between two processes of one site, over a pair of connected sockets.

Messages travel in lists, so that many share one system call. They are pickled, which is safe
because the sockets have no address: only the processes that were handed one can reach them.
"""

import asyncio
import pickle
import selectors
import socket
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Self, cast

_LENGTH_BYTES = 4
_READ_BYTES = 128 * 1024
_BUFFER_BYTES = 1024 * 1024


def pack(messages: Sequence[object]) -> bytes:
    packed = pickle.dumps(messages, pickle.HIGHEST_PROTOCOL)
    return len(packed).to_bytes(_LENGTH_BYTES) + packed


class Unpacker:
    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> list[Any]:
        """Takes more bytes from the socket, and returns the messages that they complete."""
        buffer, messages = self._buffer, []
        buffer += data
        while len(buffer) >= (end := _LENGTH_BYTES + int.from_bytes(buffer[:_LENGTH_BYTES])):
            messages += pickle.loads(buffer[_LENGTH_BYTES:end])
            del buffer[:end]
        return messages


class PolledLink:
    """One end of a link, for a process that has a selector and no event loop. It never waits.

    Bytes that the socket cannot take yet are kept, so the owner must send less while `is_behind`.
    """

    def __init__(self, end: socket.socket, selector: selectors.BaseSelector) -> None:
        self._end, self._selector = end, selector
        self._unpacker, self._unsent = Unpacker(), bytearray()
        end.setblocking(False)
        # The buffer should hold a whole batch, or the rest would wait for the owner's next select.
        with suppress(OSError):
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
        selector.register(end, selectors.EVENT_READ, self)

    @property
    def is_behind(self) -> bool:
        return len(self._unsent) > _BUFFER_BYTES

    def send(self, packed: bytes) -> None:
        self._unsent += packed
        self._flush()

    def attend(self, events: int) -> list[Any]:
        """Writes and reads as the selector's `events` allow. Returns the messages that arrived."""
        if events & selectors.EVENT_WRITE:
            self._flush()
        if events & selectors.EVENT_READ:
            with suppress(BlockingIOError):
                return self._unpacker.feed(self._end.recv(_READ_BYTES))
        return []

    def _flush(self) -> None:
        with suppress(BlockingIOError):
            del self._unsent[: self._end.send(self._unsent)]
        writing = selectors.EVENT_WRITE if self._unsent else 0
        self._selector.modify(self._end, selectors.EVENT_READ | writing, self)


class Link(asyncio.Protocol):
    """One end of a link. Messages that are sent in one turn of the event loop share a write.

    Sending never waits, so each subclass must limit how many messages it has in flight.
    """

    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self._unpacker = Unpacker()
        self._unsent: list[object] = []

    async def connect(self, end: socket.socket) -> Self:
        await self.loop.connect_accepted_socket(lambda: self, end)
        return self

    def hear(self, messages: list[Any]) -> None:
        raise NotImplementedError

    def send(self, message: object) -> None:
        if not self._unsent:
            self.loop.call_soon(self._flush)
        self._unsent.append(message)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        # `hear` is called later, because asyncio closes a link whose `data_received` raises.
        self.loop.call_soon(self.hear, self._unpacker.feed(data))

    def _flush(self) -> None:
        messages, self._unsent = self._unsent, []
        if not self._transport.is_closing():  # A link closes only when the site is stopping.
            self._transport.write(pack(messages))
