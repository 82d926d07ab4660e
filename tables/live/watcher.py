"""One socket at one table. It is sent every event in order, with the view that they lead to."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable

from django.db import Error
from django.utils import translation
from msgspec import Raw, Struct

from ledger import store
from ledger.codec import joined, published
from ledger.refusals import Refusal
from tables.api import replies
from tables.blackjack.state import Table
from tables.live.credentials import Credential
from tables.live.frames import Frames
from tables.live.handshake import SUSPENDED, TRY_AGAIN, Client
from tables.models.table_states import fold_state
from tables.reading.access import Viewer
from tables.reading.off_loop import off_loop
from tables.reading.snapshots import SharedView, TableSnapshot
from tables.streams.table import table_stream
from tables.writing.wire import NO_EVENTS, Update

log = logging.getLogger(__name__)

OUTBOX_LIMIT = 256
GAP_LIMIT = 2000


# An update, with the view of its table if it has one. All of the table's watchers share both.
ViewedUpdate = tuple[Update, SharedView | None]


class EarlyRefusal(Struct):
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
        self.view = SharedView(snapshot.table, snapshot.names)
        self.wallet_state = snapshot.wallet_states[credential.player]
        self.on_answer: Callable[[], None] = lambda: None
        self._language = language
        # Items wait here only while the events that come before them are read from the ledger.
        self._outbox: deque[ViewedUpdate | EarlyRefusal] = deque()
        self._filling: asyncio.Task[None] | None = None
        # What others did in one batch is sent as one message, which needs only one view.
        self._news: list[Raw] = []

    @property
    def table(self) -> Table:
        return self.view.table

    def greet(self) -> None:
        self.send({"view": self.view.seen_by(self.wallet_state)})

    def post(self, item: ViewedUpdate | EarlyRefusal) -> None:
        if len(self._outbox) >= OUTBOX_LIMIT:
            self.drop(TRY_AGAIN)
        else:
            self._outbox.append(item)
            self._empty_outbox()

    def _empty_outbox(self) -> None:
        try:
            while self._outbox and not (self._filling or self.close_code):
                if isinstance(item := self._outbox.popleft(), EarlyRefusal):
                    self._send_news()
                    self._answer(item.command_id, NO_EVENTS, item.refusal, has_view=True)
                else:
                    self._tell(*item)
                if self.wallet_state.terms.suspended:
                    self._send_news()
                    self.drop(SUSPENDED)
        except Exception:
            self._give_up()

    def _tell(self, update: Update, view: SharedView | None) -> None:
        request, snapshot = update.request, update.snapshot
        if mine := request is not None and request.sender is self:
            self._send_news()
        if snapshot is not None and view is not None:
            seen, version = self.view.table.version, view.table.version
            if (reached := version if update.since is None else update.since) > seen:
                self._outbox.appendleft((update, view))
                # Earlier news must go out before the wallet is replaced by a later one.
                self._send_news()
                if reached == version:
                    self._adopt_wallet_state(snapshot)
                self._filling = asyncio.create_task(self._fill_gap(reached, snapshot))
                return
            wallet_changed = self._adopt_wallet_state(snapshot)
            # A rename writes no event, so two views of one version can differ in their names.
            view_changed = version > seen or (version == seen and view.names != self.view.names)
            if view_changed:
                self.view = view
            if (view_changed or wallet_changed) and not mine:
                self._add_news(update.events if version > seen else NO_EVENTS)
        if mine and request and request.command:
            self._answer(request.command.id, update.events, update.refusal, view is not None)

    def _adopt_wallet_state(self, snapshot: TableSnapshot) -> bool:
        """Takes the player's wallet from the snapshot if it is newer, and says whether it was."""
        wallet_state = snapshot.wallet_states.get(self.credential.player)
        if wallet_state is None or wallet_state.version <= self.wallet_state.version:
            return False
        self.wallet_state = wallet_state
        return True

    async def _fill_gap(self, last: int, snapshot: TableSnapshot) -> None:
        """Reads from the ledger the events that this socket has missed, and sends them."""
        try:
            events, self.view = await _read_gap(self.table.version + 1, last, snapshot)
            self._add_news(events)
        except (_CannotCatchUpError, Error):
            self.drop(TRY_AGAIN)
        except Exception:
            self._give_up()
        self._filling = None
        self._empty_outbox()

    def _add_news(self, events: Raw) -> None:
        if not self._news:
            asyncio.get_running_loop().call_soon(self._send_news)
        self._news.append(events)

    def _send_news(self) -> None:
        if not self._news:
            return
        news, self._news = self._news, []
        try:
            self.send({"events": joined(news), "view": self.view.seen_by(self.wallet_state)})
        except Exception:
            self._give_up()

    def _answer(
        self, command_id: str | None, events: Raw, refusal: Refusal | None, has_view: bool
    ) -> None:
        view = self.view.seen_by(self.wallet_state) if has_view else None
        if refusal is None:
            reply = replies.reply(command_id, events, None, view)
        else:
            with translation.override(self._language):
                reply = replies.reply(command_id, NO_EVENTS, refusal, view)
        self.send(reply)
        self.on_answer()

    def _give_up(self) -> None:
        log.exception("A socket at table %s could not be told of a change", self.table.id)
        self.drop(TRY_AGAIN)


class _CannotCatchUpError(Exception):
    """The socket's client must connect again, and start from a new view."""


_Gap = tuple[Raw, SharedView]  # Events, and the view that they lead to.
# Watchers that missed the same events share one read. Finished reads need not be kept, because all
# of a table's watchers hear of a change in one turn of the event loop, before any read can end.
_reads: dict[tuple[str, int, int], asyncio.Task[_Gap]] = {}


async def _read_gap(first: int, last: int, snapshot: TableSnapshot) -> _Gap:
    if last - first > GAP_LIMIT:
        raise _CannotCatchUpError
    key = snapshot.table.id, first, last
    if key not in _reads:
        _reads[key] = asyncio.create_task(off_loop(_read, first, last, snapshot))
        _reads[key].add_done_callback(lambda _: _reads.pop(key))
    # The shield keeps a socket that closes from cancelling the read for the others.
    return await asyncio.shield(_reads[key])


def _read(first: int, last: int, snapshot: TableSnapshot) -> _Gap:
    table = snapshot.table
    entries = list(store.read(table_stream(table.id), first, last))
    if len(entries) < last - first + 1:
        raise _CannotCatchUpError  # The database has gone back.
    if last < table.version:
        table = fold_state(table.id, last)
    return published(entries), SharedView(table, snapshot.names)
