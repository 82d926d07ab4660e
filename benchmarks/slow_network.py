"""A phone's network, as a proxy on loopback. Chromium's own throttling would spare its sockets."""

import asyncio
import threading
import time
from contextlib import suppress

ROUND_TRIP_SECONDS = 0.150
BYTES_A_SECOND = 1_600_000 / 8
_PACKET_BYTES = 1460


class _Direction:
    """All connections share its bandwidth."""

    def __init__(self) -> None:
        self._free_at = 0.0
        self.requests = 0

    async def carry(
        self, source: asyncio.StreamReader, sink: asyncio.StreamWriter, opens_at: float
    ) -> None:
        travelling: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

        async def deliver() -> None:
            while True:
                due, packet = await travelling.get()
                await asyncio.sleep(due - time.monotonic())
                if not packet or sink.is_closing():
                    return sink.close()
                sink.write(packet)

        delivering = asyncio.create_task(deliver())
        with suppress(ConnectionError):
            while packet := await source.read(_PACKET_BYTES):
                self.requests += packet.count(b" HTTP/1.1\r\n")
                self._free_at = max(self._free_at, time.monotonic()) + len(packet) / BYTES_A_SECOND
                due = max(self._free_at, opens_at) + ROUND_TRIP_SECONDS / 2
                travelling.put_nowait((due, packet))
        travelling.put_nowait((0, b""))
        await delivering


class SlowNetwork:
    """Its thread lasts as long as the process."""

    def __init__(self, site_port: int) -> None:
        self._site_port = site_port
        self.up, self._down = _Direction(), _Direction()
        self._clients: set[asyncio.StreamWriter] = set()
        self._loop = asyncio.new_event_loop()
        server = self._loop.run_until_complete(asyncio.start_server(self._connect, "127.0.0.1"))
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def hang_up(self) -> None:
        """Closes every connection, as the time between two visits would."""
        for client in list(self._clients):
            self._loop.call_soon_threadsafe(client.close)

    async def _connect(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        opens_at = time.monotonic() + ROUND_TRIP_SECONDS  # TCP's handshake.
        self._clients.add(writer)
        from_site, to_site = await asyncio.open_connection("127.0.0.1", self._site_port)
        await asyncio.gather(
            self.up.carry(reader, to_site, opens_at), self._down.carry(from_site, writer, opens_at)
        )
        self._clients.remove(writer)
