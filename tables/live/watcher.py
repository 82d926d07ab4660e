"""One socket at one table. It is sent every event in order, with the view that they lead to."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from django.db import Error
from django.utils import translation
from msgspec import Raw

from ledger import store
from ledger.chain import Entry
from ledger.codec import published
from ledger.refusals import Refusal
from tables.api import replies
from tables.blackjack.state import Table
from tables.blackjack.view import table_view
from tables.live.credentials import Credential
from tables.live.frames import Frames
from tables.live.handshake import SUSPENDED, TRY_AGAIN, Client
from tables.reading import snapshots
from tables.reading.access import Viewer
from tables.reading.off_loop import off_loop
from tables.reading.snapshots import TableSnapshot
from tables.streams.table import table_stream
from tables.writing.wire import NO_EVENTS, Update

log = logging.getLogger(__name__)

OUTBOX_LIMIT = 256
GAP_LIMIT = 2000


class ViewedUpdate(NamedTuple):
    update: Update
    # The view of the update's table, which is worked out once for all of its watchers.
    public_view: dict[str, Any] | None


class EarlyRefusal(NamedTuple):
    """A command that was refused before it reached the writer."""

    command_id: str | None
    refusal: Refusal


class Watcher(Client):
    def __init__(
        self,
        frames: Frames,
        credential: Credential,
        language: str,
        snapshot: TableSnapshot,
        viewer: Viewer | None = None,
    ) -> None:
        super().__init__(frames, credential, viewer)
        self.table = snapshot.table
        self.wallet_state = snapshot.wallet_states[credential.player]
        self.on_answer: Callable[[], None] = lambda: None
        self._language = language
        self._public_view = table_view(snapshot.table, snapshot.names)
        # Items wait here only while the events that come before them are read from the ledger.
        self._outbox: deque[ViewedUpdate | EarlyRefusal] = deque()
        self._filling: asyncio.Task[None] | None = None

    def greet(self) -> None:
        self.send({"view": self._view()})

    def post(self, item: ViewedUpdate | EarlyRefusal) -> None:
        if len(self._outbox) >= OUTBOX_LIMIT:
            self.drop(TRY_AGAIN)
        else:
            self._outbox.append(item)
            self._empty_outbox()

    def _empty_outbox(self) -> None:
        try:
            while self._outbox and not (self._filling or self.close_code):
                if isinstance(item := self._outbox.popleft(), ViewedUpdate):
                    self._tell(item)
                else:
                    self._answer(item.command_id, NO_EVENTS, item.refusal, self._view())
                if self.wallet_state.terms.suspended:
                    self.drop(SUSPENDED)
        except Exception:
            log.exception("A socket at table %s could not be told of a change", self.table.id)
            self.drop(TRY_AGAIN)

    def _tell(self, item: ViewedUpdate) -> None:
        update, public_view = item
        request, snapshot = update.request, update.snapshot
        mine = request is not None and request.sender is self
        if snapshot is not None and public_view is not None:
            if (reached := update.before or snapshot.table).version > self.table.version:
                self._outbox.appendleft(item)
                if reached is snapshot.table:
                    self._adopt_wallet_state(snapshot)
                self._filling = asyncio.create_task(self._fill_gap(reached, snapshot.names))
                return
            wallet_changed = self._adopt_wallet_state(snapshot)
            if snapshot.table.version > self.table.version:
                self.table, self._public_view = snapshot.table, public_view
                if not mine:
                    self._push(update.events)
            elif (self._adopt_names(public_view) or wallet_changed) and not mine:
                self._push(NO_EVENTS)
        if mine and request and request.command:
            view = None if snapshot is None else self._view()
            self._answer(request.command.id, update.events, update.refusal, view)

    def _adopt_wallet_state(self, snapshot: TableSnapshot) -> bool:
        """Takes the player's wallet from the snapshot if it is newer, and says whether it was."""
        wallet_state = snapshot.wallet_states.get(self.credential.player)
        if wallet_state is None or wallet_state.version <= self.wallet_state.version:
            return False
        self.wallet_state = wallet_state
        return True

    @property
    def names(self) -> dict[int, str | None]:
        """The players whom this socket last saw at the table, with their names."""
        return _names_in(self._public_view)

    def _adopt_names(self, public_view: dict[str, Any]) -> bool:
        """A rename is no event, so it is the one way that two views of one version can differ."""
        if public_view["version"] != self.table.version or _names_in(public_view) == self.names:
            return False
        self._public_view = public_view
        return True

    async def _fill_gap(self, table: Table, names: Mapping[int, str]) -> None:
        """Reads from the ledger the events that this socket has missed, and sends them."""
        try:
            entries, public_view = await _read_gap(self.table.version + 1, table, names)
            self.table, self._public_view = table, public_view
            self._push(published(entries))
        except Exception as error:
            if not isinstance(error, OverflowError | Error):
                log.exception("A socket at table %s could not catch up", table.id)
            self.drop(TRY_AGAIN)
        self._filling = None
        self._empty_outbox()

    def _view(self) -> dict[str, Any]:
        return snapshots.view_for(self.table, self._public_view, self.wallet_state)

    def _push(self, events: Raw) -> None:
        self.send({"events": events, "view": self._view()})

    def _answer(
        self,
        command_id: str | None,
        events: Raw,
        refusal: Refusal | None,
        view: dict[str, Any] | None,
    ) -> None:
        if refusal is None:
            reply = replies.reply(command_id, events, None, view)
        else:
            with translation.override(self._language):
                reply = replies.reply(command_id, NO_EVENTS, refusal, view)
        self.send(reply)
        self.on_answer()


def _names_in(view: dict[str, Any]) -> dict[int, str | None]:
    return {spot["player"]: spot["name"] for spot in view["spots"] + view["reserved"]}


class _Gap(NamedTuple):
    entries: list[Entry]
    public_view: dict[str, Any]  # The table's view after those events.


# Watchers that missed the same events share one read. Finished reads need not be kept, because all
# of a table's watchers hear of a change in one turn of the event loop, before any read can end.
_reads: dict[tuple[str, int, int], asyncio.Task[_Gap]] = {}


async def _read_gap(first: int, table: Table, names: Mapping[int, str]) -> _Gap:
    """The events from version `first` up to the table's current version."""
    if table.version - first > GAP_LIMIT:
        raise OverflowError("too far behind to catch up")
    key = table.id, first, table.version
    if key not in _reads:
        _reads[key] = asyncio.create_task(_read(first, table, names))
        _reads[key].add_done_callback(lambda _: _reads.pop(key))
    # The shield keeps a socket that closes from cancelling the read for the others.
    return await asyncio.shield(_reads[key])


async def _read(first: int, table: Table, names: Mapping[int, str]) -> _Gap:
    entries = await off_loop(list, store.read(table_stream(table.id), first, table.version))
    return _Gap(entries, table_view(table, names))
