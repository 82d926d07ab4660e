"""One socket that follows one room. It is sent the room's whole view whenever that changes."""

import asyncio
import time

from ledger.codec import encode
from tables.live.credentials import Credential
from tables.live.frames import Frames
from tables.live.watcher import TRY_AGAIN, UNSENT_BYTES
from tables.reading.access import Viewer
from tables.rooms.reactions import Sent
from tables.rooms.views import RoomView

# A room's version, and the number of rounds that its tables have ended.
Progress = tuple[int, int]


class Follower:
    def __init__(
        self, frames: Frames, credential: Credential, viewer: Viewer, view: RoomView
    ) -> None:
        self.credential, self.viewer, self.view = credential, viewer, view
        self.progress: Progress | None = None  # Where the room had got to before `view` was read.
        self.checked_at = time.monotonic()
        self.close_code: int | None = None
        self.dropped = asyncio.Event()
        self._frames = frames

    def greet(self) -> None:
        self._send({"room": self.view})

    def show(self, view: RoomView, progress: Progress) -> None:
        self.progress = progress
        if view != self.view:
            self.view = view
            self._send({"room": view})

    def tell(self, sent: Sent) -> None:
        self._send(
            {"reaction": {"player": sent.player, "name": sent.name, "reaction": sent.reaction}}
        )

    def keep_alive(self) -> None:
        """A page cannot see pings, so an empty message shows it that its socket still works."""
        self.checked_at = time.monotonic()
        self._send({})

    def drop(self, code: int) -> None:
        self.close_code = self.close_code or code
        self.dropped.set()

    def _send(self, message: dict[str, object]) -> None:
        if self._frames.unsent_bytes > UNSENT_BYTES:
            self.drop(TRY_AGAIN)
        elif self.close_code is None:
            self._frames.send_text(encode(message))
