"""One socket at one table. It is sent every event in order, with the view that they lead to."""

import asyncio
from collections import deque
from collections.abc import Mapping
from typing import Any, NamedTuple

from django.utils import translation
from msgspec import Raw
from starlette.types import Send

from ledger.codec import encode, published
from tables.api import replies
from tables.blackjack.refusals import Refusal
from tables.blackjack.state import Table
from tables.blackjack.view import table_view
from tables.live import gaps
from tables.live.credentials import Credential
from tables.reading import snapshots
from tables.reading.snapshots import TableSnapshot
from tables.writing.wire import NO_EVENTS, Update

OUTBOX_LIMIT = 256
SIGNED_OUT, SUSPENDED, TRY_AGAIN = 4401, 4403, 1013


class ViewedUpdate(NamedTuple):
    update: Update
    # The view of the update's table, which is worked out once for all of its watchers.
    public_view: dict[str, Any] | None


class EarlyRefusal(NamedTuple):
    """A command that was refused before it reached the writer."""

    command_id: str | None
    refusal: Refusal


class Watcher:
    def __init__(self, send: Send, credential: Credential, language: str, snapshot: TableSnapshot):
        self.credential = credential
        self.table = snapshot.table
        self.wallet_state = snapshot.wallet_states[credential.player]
        self.close_code: int | None = None
        self.answered = asyncio.Event()
        self.answered.set()
        self._send_frame = send
        self._language = language
        self._public_view = table_view(snapshot.table, snapshot.names)
        self._outbox: deque[ViewedUpdate | EarlyRefusal] = deque()
        self._posted = asyncio.Event()
        self._sender: asyncio.Task[Any] | None = None

    def post(self, item: ViewedUpdate | EarlyRefusal) -> None:
        """Queues an item without waiting, so that a slow socket delays no one else.

        A socket that has fallen too far behind is dropped.
        """
        if len(self._outbox) >= OUTBOX_LIMIT:
            self.drop(TRY_AGAIN)
        elif self.close_code is None:
            self._outbox.append(item)
            self._posted.set()

    def drop(self, code: int) -> None:
        self.close_code = code
        self._outbox.clear()
        if self._sender:
            self._sender.cancel()

    async def send_all(self) -> None:
        self._sender = asyncio.current_task()
        await self._send({"view": self._view()})
        while self.close_code is None:
            if not self._outbox:
                self._posted.clear()
                await self._posted.wait()
            elif isinstance(item := self._outbox.popleft(), ViewedUpdate):
                await self._tell(*item)
            else:
                await self._answer(item.command_id, NO_EVENTS, item.refusal, self._view())

    async def _tell(self, update: Update, public_view: dict[str, Any] | None) -> None:
        request, snapshot = update.request, update.snapshot
        mine = request is not None and request.sender is self
        if snapshot is not None and public_view is not None:
            if update.before and update.before.version > self.table.version:
                await self._fill_gap(update.before, snapshot.names)
            wallet_changed = self._adopt_wallet_state(snapshot)
            if snapshot.table.version <= self.table.version:
                if wallet_changed and not mine:
                    await self._push(NO_EVENTS)
            elif update.before is None:
                await self._fill_gap(snapshot.table, snapshot.names)
            else:
                self.table, self._public_view = snapshot.table, public_view
                if not mine:
                    await self._push(update.events)
        if mine and request and request.command:
            view = None if snapshot is None else self._view()
            await self._answer(request.command.id, update.events, update.refusal, view)

    def _adopt_wallet_state(self, snapshot: TableSnapshot) -> bool:
        """Takes the player's wallet from the snapshot if it is newer, and says whether it was."""
        wallet_state = snapshot.wallet_states.get(self.credential.player)
        if wallet_state is None or wallet_state.version <= self.wallet_state.version:
            return False
        self.wallet_state = wallet_state
        if wallet_state.terms.suspended:
            self.drop(SUSPENDED)
        return True

    async def _fill_gap(self, table: Table, names: Mapping[int, str]) -> None:
        """Reads from the ledger the events that this socket has missed, and sends them."""
        entries, public_view = await gaps.read(self.table.version + 1, table, names)
        self.table, self._public_view = table, public_view
        await self._push(published(entries))

    def _view(self) -> dict[str, Any]:
        return snapshots.view_for(self.table, self._public_view, self.wallet_state)

    async def _push(self, events: Raw) -> None:
        await self._send({"events": events, "view": self._view()})

    async def _answer(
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
        await self._send(reply)
        self.answered.set()

    async def _send(self, message: dict[str, Any]) -> None:
        await self._send_frame({"type": "websocket.send", "text": encode(message).decode()})
