"""Hands each change to the sockets of this process. All of it runs on the event loop."""

import asyncio
import logging
from collections.abc import Iterable, Sequence

from django.db import Error

from ledger import sql
from tables.blackjack.view import table_view
from tables.live import credentials
from tables.live.watcher import SHUT_OUT, SIGNED_OUT, TRY_AGAIN, ViewedUpdate, Watcher
from tables.reading import access, snapshots
from tables.reading.off_loop import off_loop
from tables.writing.wire import Update

log = logging.getLogger(__name__)

PATROL_SECONDS = 1
# Sockets are checked this many at a time, so that no one read holds up the others for long.
PATROL_PART = 200


class Hub:
    def __init__(self) -> None:
        self.watchers: dict[str, set[Watcher]] = {}
        self._changed: set[str] = set()
        self._nudged = asyncio.Event()

    def join(self, watcher: Watcher) -> None:
        self.watchers.setdefault(watcher.table.id, set()).add(watcher)
        # The table may have changed since the watcher's view was read.
        self.nudge([watcher.table.id])

    def leave(self, watcher: Watcher) -> None:
        watchers = self.watchers[watcher.table.id]
        watchers.discard(watcher)
        if not watchers:
            del self.watchers[watcher.table.id]

    def deliver(self, update: Update) -> None:
        """Passes a result from the writer to the table's watchers, and to whoever asked."""
        sender = update.request and update.request.sender
        if update.before and update.before.id in self.watchers:
            self._post(update, self.watchers[update.before.id])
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

    async def patrol(self) -> None:
        """Compares every socket with the database, once a second.

        This closes sockets whose credentials were revoked, or that their room has shut out. It also
        finds changes that no process announced, so live updates work without Redis.
        """
        while True:
            everyone = [watcher for watchers in self.watchers.values() for watcher in watchers]
            parts = [everyone[n : n + PATROL_PART] for n in range(0, len(everyone), PATROL_PART)]
            for part in parts or [[]]:
                await asyncio.sleep(PATROL_SECONDS / max(len(parts), 1))
                try:
                    await self._check(part)
                except Error as error:
                    log.warning("Could not check on the sockets: %s", error)

    async def _check(self, watchers: Sequence[Watcher]) -> None:
        if not watchers:
            return
        held = {watcher.credential for watcher in watchers}
        ids = {watcher.table.id for watcher in watchers}
        seen = [(watcher.table.version, watcher.wallet_state.version) for watcher in watchers]
        tables, wallets, revoked = await off_loop(_versions_and_revoked, ids, held)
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
            elif table > watcher.table.version or wallet > watcher.wallet_state.version:
                self.nudge([watcher.table.id])

    def _post(self, update: Update, watchers: Iterable[Watcher]) -> None:
        snapshot = update.snapshot
        viewed = ViewedUpdate(
            update, None if snapshot is None else table_view(snapshot.table, snapshot.names)
        )
        for watcher in watchers:
            if snapshot and snapshot.table.last_restore > watcher.table.last_restore:
                # After a restore, these events may not follow on from those the client already has.
                watcher.drop(TRY_AGAIN)
            else:
                watcher.post(viewed)


def _versions_and_revoked(
    tables: set[str], held: set[credentials.Credential]
) -> tuple[dict[str, int], dict[int, int], set[credentials.Credential]]:
    players = [credential.player for credential in held]
    return (
        dict(sql.look_up("id, version", "tables_table WHERE id {keys}", list(tables))),
        dict(sql.look_up("player_id, version", "ledger_wallet WHERE player_id {keys}", players)),
        credentials.revoked(held),
    )
