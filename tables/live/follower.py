"""One socket that follows one room. It is sent the room's whole view whenever that changes.

Changes are found in the database alone, so following works the same with and without Redis, and
costs the writer nothing.
"""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ledger import sql
from tables.live import credentials
from tables.live.frames import Frames
from tables.live.handshake import SHUT_OUT, SIGNED_OUT, Client
from tables.reading import access
from tables.rooms import reactions, views

# Even a quiet room is read this often, to find renamed members and sign-ins that have ended.
CHECK_SECONDS = 10

# A room's version, and the number of rounds that its tables have ended.
Progress = tuple[int, int]


class Follower(Client):
    viewer: access.Viewer

    def __init__(
        self,
        frames: Frames,
        credential: credentials.Credential,
        viewer: access.Viewer,
        view: views.RoomView,
    ) -> None:
        super().__init__(frames, credential, viewer)
        self.view = view
        # The progress is always read before the view, so that no change is missed.
        self.progress: Progress | None = None
        self.checked_at = time.monotonic()

    def greet(self) -> None:
        self.send({"room": self.view})

    def show(self, view: views.RoomView, progress: Progress) -> None:
        self.progress = progress
        if view != self.view:
            self.view = view
            self.send({"room": view})

    def tell(self, sent: reactions.Sent) -> None:
        self.send(
            {"reaction": {"player": sent.player, "name": sent.name, "reaction": sent.reaction}}
        )

    def keep_alive(self) -> None:
        """A page cannot see pings, so an empty message shows it that its socket still works."""
        self.checked_at = time.monotonic()
        self.send({})


Audiences = Mapping[str, Sequence[Follower]]


class News(NamedTuple):
    views: dict[Follower, tuple[views.RoomView, Progress]]
    close_codes: dict[Follower, int]
    checked: list[Follower]
    reactions: set[reactions.Sent]


def read_news(audiences: Audiences) -> News:
    """Reads each room that has changed once, however many follow it."""
    progress, long_ago = _progress_of(audiences), time.monotonic() - CHECK_SECONDS
    due = {room for room, own in audiences.items() if any(f.checked_at < long_ago for f in own)}
    changed = {r for r, own in audiences.items() if any(f.progress != progress[r] for f in own)}
    news = News({}, {}, [f for room in due for f in audiences[room]], reactions.recent(audiences))
    if not (wanted := due | changed):
        return news
    # Access is checked after the read. In the other order, someone whose link was replaced in
    # between would be shown the room's new links.
    snapshots = views.read_rooms(wanted)
    shut_out = access.shut_out({f.viewer for room in wanted for f in audiences[room]})
    revoked = credentials.revoked({follower.credential for follower in news.checked})
    for room in wanted:
        snapshot = snapshots.get(room)  # A restore may have undone the room.
        public_view = snapshot and views.public_view(snapshot)
        for follower in audiences[room]:
            if not snapshot or not public_view or follower.viewer in shut_out:
                news.close_codes[follower] = SHUT_OUT
            elif follower.credential in revoked:
                news.close_codes[follower] = SIGNED_OUT
            else:
                view = views.view_for(snapshot, public_view, follower.viewer)
                news.views[follower] = view, progress[room]
    return news


def _progress_of(audiences: Audiences) -> dict[str, Progress]:
    """Counts ended rounds, not tables' versions, as only a round's end changes the standings."""
    tables = {room: [t["id"] for t in own[0].view["tables"]] for room, own in audiences.items()}
    versions = dict(sql.look_up("id, version", "tables_room WHERE id {keys}", list(audiences)))
    rounds = dict(
        sql.look_up(
            't.id, (SELECT max(number) FROM tables_round WHERE "table" = t.id)',
            "tables_table t WHERE t.id {keys}",
            [table for own in tables.values() for table in own],
        )
    )
    return {
        room: (versions.get(room, 0), sum(rounds.get(table) or 0 for table in own))
        for room, own in tables.items()
    }
