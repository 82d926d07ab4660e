"""Keeps this process's sockets up to date, at tables and in rooms. It runs on the event loop."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from django.db import Error

from ledger import sql
from tables.live import credentials
from tables.live.follower import Follower, read_news
from tables.live.handshake import SHUT_OUT, SIGNED_OUT, TRY_AGAIN
from tables.live.watcher import Watcher
from tables.reading import access, snapshots
from tables.reading.off_loop import off_loop
from tables.reading.snapshots import SharedView
from tables.rooms import reactions
from tables.writing.wire import Update

log = logging.getLogger(__name__)

T = TypeVar("T")

TABLE_PATROL_SECONDS, WATCHERS_AT_ONCE = 1, 200
ROOM_PATROL_SECONDS, ROOMS_AT_ONCE = 0.5, 10


class Hub:
    def __init__(self) -> None:
        self.watchers: dict[str, set[Watcher]] = {}
        self._followers: dict[str, set[Follower]] = {}
        self._told: dict[str, set[reactions.Sent]] = {}
        self._changed: set[str] = set()
        self._nudged = asyncio.Event()

    async def run(self) -> None:
        def watchers() -> list[Watcher]:
            return [watcher for at_table in self.watchers.values() for watcher in at_table]

        await asyncio.gather(
            self.refresh_when_nudged(),
            _patrol(self._check_watchers, watchers, WATCHERS_AT_ONCE, TABLE_PATROL_SECONDS),
            _patrol(self.check_rooms, self._followers.keys, ROOMS_AT_ONCE, ROOM_PATROL_SECONDS),
        )

    @contextmanager
    def watching(self, watcher: Watcher) -> Iterator[None]:
        with _listed(watcher, self.watchers, watcher.table.id):
            # The table may have changed since the watcher's view was read.
            self.nudge([watcher.table.id])
            yield

    @contextmanager
    def following(self, follower: Follower) -> Iterator[None]:
        with _listed(follower, self._followers, room := follower.viewer.room):
            yield
        if room not in self._followers:
            self._told.pop(room, None)

    def deliver(self, update: Update) -> None:
        """Passes a result from the writer to the table's watchers, and to whoever asked."""
        sender = update.request and update.request.sender
        changed = update.snapshot.table.id if update.snapshot and update.since is not None else ""
        if changed in self.watchers:
            self._post(update, self.watchers[changed])
        elif isinstance(sender, Watcher):
            self._post(update, [sender])
        if isinstance(sender, asyncio.Future) and not sender.done():
            sender.set_result(update)

    def nudge(self, tables: Iterable[str]) -> None:
        """Asks for these tables to be read again, since another process may have changed them."""
        self._changed.update(table for table in tables if table in self.watchers)
        if self._changed:
            self._nudged.set()

    async def refresh_when_nudged(self) -> None:
        while True:
            await self._nudged.wait()
            self._nudged.clear()
            tables, self._changed = self._changed, set()
            players = {w.credential.player for t in tables for w in self.watchers.get(t, ())}
            try:
                found = await off_loop(snapshots.read_snapshots, tables, players)
            except Exception as error:
                log.warning("Could not refresh the sockets; the patrol will ask again: %s", error)
                continue
            for table, snapshot in found.items():
                self._post(Update(None, snapshot), self.watchers.get(table, ()))

    async def _check_watchers(self, watchers: Sequence[Watcher]) -> None:
        """Closes sockets whose credentials were revoked, or that their room has shut out.

        It also finds renamed players, and changes that no process announced. Live updates therefore
        work without Redis.
        """
        held = {watcher.credential for watcher in watchers}
        ids = {watcher.table.id for watcher in watchers}
        seen = [(watcher.table.version, watcher.wallet_state.version) for watcher in watchers]
        tables, wallets, revoked = await off_loop(_versions_and_revoked, ids, held)
        # A private table shows no name, so most sockets cost nothing here.
        shown = {each for w in watchers if w.table.owner is None for each in w.view.names.items()}
        renamed = await off_loop(_out_of_date, shown) if shown else set()
        in_rooms = {watcher.viewer for watcher in watchers if watcher.viewer}
        shut_out = await off_loop(access.shut_out, in_rooms) if in_rooms else ()
        for watcher, (table_seen, wallet_seen) in zip(watchers, seen, strict=True):
            table = tables.get(watcher.table.id, 0)
            wallet = wallets.get(watcher.credential.player, 0)
            if watcher.credential in revoked:
                watcher.drop(SIGNED_OUT)
            elif watcher.viewer in shut_out:
                watcher.drop(SHUT_OUT)
            elif table < table_seen or wallet < wallet_seen:
                watcher.drop(TRY_AGAIN)  # The database went back, so its client must start again.
            elif (
                table > watcher.table.version
                or wallet > watcher.wallet_state.version
                or (renamed and not renamed.isdisjoint(watcher.view.names.items()))
            ):
                self.nudge([watcher.table.id])

    async def check_rooms(self, rooms: Sequence[str]) -> None:
        # The lists are copied, because a socket that opens during the read has a newer view.
        audiences = {room: [*self._followers[room]] for room in rooms if room in self._followers}
        if not audiences:
            return
        news = await off_loop(read_news, audiences)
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

    def _post(self, update: Update, watchers: Iterable[Watcher]) -> None:
        snapshot = update.snapshot
        view = None if snapshot is None else SharedView(snapshot.table, snapshot.names)
        for watcher in watchers:
            if snapshot and snapshot.table.last_restore > watcher.table.last_restore:
                # After a restore, these events may not follow on from those the client already has.
                watcher.drop(TRY_AGAIN)
            else:
                watcher.post((update, view))


@contextmanager
def _listed(client: T, clients: dict[str, set[T]], key: str) -> Iterator[None]:
    clients.setdefault(key, set()).add(client)
    try:
        yield
    finally:
        clients[key].remove(client)
        if not clients[key]:
            del clients[key]


async def _patrol(
    check: Callable[[Sequence[T]], Awaitable[None]],
    listing: Callable[[], Iterable[T]],
    at_once: int,
    seconds: float,
) -> None:
    """Calls `check` on everything that `listing` gives, once in every `seconds`.

    It takes a few at a time, spread over the period, so that no one read holds up play for long.
    """
    while True:
        listed, began = list(listing()), time.monotonic()
        parts = [listed[n : n + at_once] for n in range(0, len(listed), at_once)]
        if not parts:
            await asyncio.sleep(seconds)
        for done, part in enumerate(parts, 1):
            await asyncio.sleep(began + seconds * done / len(parts) - time.monotonic())
            try:
                await check(part)
            except Error as error:
                log.warning("Could not check on the sockets: %s", error)
            except Exception:  # The other sockets must still be checked.
                log.exception("Could not check on %s", part)


def _out_of_date(names: set[tuple[int, str | None]]) -> set[tuple[int, str | None]]:
    players = [player for player, _ in names]
    return names - set(sql.look_up("id, username", "ledger_player WHERE id {keys}", players))


def _versions_and_revoked(
    tables: set[str], held: set[credentials.Credential]
) -> tuple[dict[str, int], dict[int, int], set[credentials.Credential]]:
    players = [credential.player for credential in held]
    return (
        dict(sql.look_up("id, version", "tables_table WHERE id {keys}", list(tables))),
        dict(sql.look_up("player_id, version", "ledger_wallet WHERE player_id {keys}", players)),
        credentials.revoked(held),
    )
