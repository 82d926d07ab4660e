"""Keeps this process's followers of rooms up to date.

It learns of changes from the database alone, so it works the same with and without Redis, and the
writer does nothing for it.
"""

import asyncio
import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from django.db import Error

from ledger import sql
from tables.live import credentials
from tables.live.follower import Follower, Progress
from tables.live.watcher import SHUT_OUT, SIGNED_OUT
from tables.reading import access
from tables.reading.off_loop import off_loop
from tables.rooms import reactions, views
from tables.rooms.views import view_for

log = logging.getLogger(__name__)

PATROL_SECONDS = 0.5
# Rooms are looked at this many at a time, so that no one read holds up play for long.
PATROL_PART = 10
# This often, sign-ins are checked, and even a quiet room is read, in case a member was renamed.
CHECK_SECONDS = 10

Audiences = Mapping[str, Sequence[Follower]]


class _News(NamedTuple):
    views: dict[Follower, tuple[views.RoomView, Progress]]
    close_codes: dict[Follower, int]
    checked: list[Follower]
    reactions: set[reactions.Sent]


class RoomHub:
    def __init__(self) -> None:
        self._followers: dict[str, set[Follower]] = {}
        self._told: dict[str, set[reactions.Sent]] = {}

    @contextmanager
    def following(self, follower: Follower) -> Iterator[None]:
        room = follower.viewer.room
        follower.greet()
        self._followers.setdefault(room, set()).add(follower)
        try:
            yield
        finally:
            self._followers[room].remove(follower)
            if not self._followers[room]:
                del self._followers[room]
                self._told.pop(room, None)

    async def patrol(self) -> None:
        while True:
            rooms, began = list(self._followers), time.monotonic()
            parts = [rooms[n : n + PATROL_PART] for n in range(0, len(rooms), PATROL_PART)] or [[]]
            for done, part in enumerate(parts, 1):
                await asyncio.sleep(began + PATROL_SECONDS * done / len(parts) - time.monotonic())
                try:
                    await self.refresh(part)
                except Error as error:
                    log.warning("Could not check on the rooms: %s", error)
                except Exception:  # The other rooms must still be followed.
                    log.exception("Rooms %s could not be read", " ".join(part))

    async def refresh(self, rooms: Sequence[str]) -> None:
        # Whoever comes during the read has a newer view than it will give, and so is left out.
        audiences = {room: [*self._followers[room]] for room in rooms if room in self._followers}
        if not audiences:
            return
        news = await off_loop(_read_news, audiences)
        for follower, code in news.close_codes.items():
            follower.drop(code)
        for follower, (view, progress) in news.views.items():
            follower.show(view, progress)
        for follower in news.checked:
            follower.keep_alive()
        for room in audiences.keys() & self._followers.keys():
            recent = {sent for sent in news.reactions if sent.room == room}
            for sent in recent - self._told.get(room, set()):
                for follower in audiences[room]:
                    follower.tell(sent)
            self._told[room] = recent


def _read_news(audiences: Audiences) -> _News:
    """Reads each room that has changed once, however many follow it."""
    progress, long_ago = _progress_of(audiences), time.monotonic() - CHECK_SECONDS
    due = {room for room, own in audiences.items() if any(f.checked_at < long_ago for f in own)}
    changed = {r for r, own in audiences.items() if any(f.progress != progress[r] for f in own)}
    news = _News({}, {}, [f for room in due for f in audiences[room]], reactions.recent(audiences))
    if not (wanted := due | changed):
        return news
    # Access is checked after the read, so that a renewed link never leads to the new secrets.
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
                view = view_for(snapshot, public_view, follower.viewer)
                news.views[follower] = view, progress[room]
    return news


def _progress_of(audiences: Audiences) -> dict[str, Progress]:
    """A table's version moves with every card, but the standings only when a round ends."""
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
