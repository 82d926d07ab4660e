"""One socket at one table. It is sent every event in order, with the view that they lead to."""

import asyncio
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.utils import translation
from starlette.types import Send

from ledger.chain import Entry
from ledger.codec import encode, published
from tables.api import replies
from tables.blackjack.refusals import Refusal
from tables.blackjack.state import Table
from tables.blackjack.view import table_view
from tables.live import gaps
from tables.live.credentials import Credential
from tables.reading import snapshots
from tables.reading.snapshots import Scene
from tables.writing.messages import Outcome

OUTBOX_LIMIT = 256
SIGNED_OUT, SUSPENDED, TRY_AGAIN = 4401, 4403, 1013


class News(NamedTuple):
    outcome: Outcome
    common: dict[str, Any] | None  # The scene's table view, worked out once for all watchers.


class Rejected(NamedTuple):
    """A message that never reached the write path."""

    command_id: str | None
    refusal: Refusal


class Watcher:
    def __init__(self, send: Send, credential: Credential, language: str, scene: Scene):
        self.credential = credential
        self.table = scene.table
        self.purse = scene.purses[credential.player]
        self.close_code: int | None = None
        self.answered = asyncio.Event()
        self.answered.set()
        self._send_frame = send
        self._language = language
        self._common = table_view(scene.table, scene.names)
        self._outbox: deque[News | Rejected] = deque()
        self._posted = asyncio.Event()
        self._sender: asyncio.Task[Any] | None = None

    def post(self, item: News | Rejected) -> None:
        """Never waits, so a slow socket delays no one. One that falls far behind is dropped."""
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
            elif isinstance(item := self._outbox.popleft(), News):
                await self._tell(*item)
            else:
                await self._answer(item.command_id, (), item.refusal, self._view())

    async def _tell(self, outcome: Outcome, common: dict[str, Any] | None) -> None:
        request, scene = outcome.request, outcome.scene
        mine = request is not None and request.sender is self
        if scene is not None and common is not None:
            if outcome.before and outcome.before.version > self.table.version:
                await self._fill_gap(outcome.before, scene.names)
            paid = self._adopt_purse(scene)
            if scene.table.version <= self.table.version:
                if paid and not mine:
                    await self._push(())
            elif outcome.before is None:
                await self._fill_gap(scene.table, scene.names)
            else:
                self.table, self._common = scene.table, common
                if not mine:
                    await self._push(outcome.entries)
        if mine and request and request.command:
            view = None if scene is None else self._view()
            await self._answer(request.command.id, outcome.entries, outcome.refusal, view)

    def _adopt_purse(self, scene: Scene) -> bool:
        purse = scene.purses.get(self.credential.player)
        if purse is None or purse.version <= self.purse.version:
            return False
        self.purse = purse
        if purse.terms.suspended:
            self.drop(SUSPENDED)
        return True

    async def _fill_gap(self, table: Table, names: Mapping[int, str]) -> None:
        """Sends what another process committed, from the ledger."""
        entries, common = await gaps.read(self.table.version + 1, table, names)
        self.table, self._common = table, common
        await self._push(entries)

    def _view(self) -> dict[str, Any]:
        return snapshots.view_for(self.table, self._common, self.purse)

    async def _push(self, entries: Sequence[Entry]) -> None:
        await self._send({"events": published(entries), "view": self._view()})

    async def _answer(
        self,
        command_id: str | None,
        entries: Sequence[Entry],
        refusal: Refusal | None,
        view: dict[str, Any] | None,
    ) -> None:
        if refusal is None:
            reply = replies.reply(command_id, entries, None, view)
        else:
            with translation.override(self._language):
                reply = replies.reply(command_id, (), refusal, view)
        await self._send(reply)
        self.answered.set()

    async def _send(self, message: dict[str, Any]) -> None:
        await self._send_frame({"type": "websocket.send", "text": encode(message).decode()})
