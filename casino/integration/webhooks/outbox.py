"""The messages that a worker has in hand for one webhook, and the posts that are under way."""

import asyncio
from collections import deque
from typing import NamedTuple

import aiohttp

from casino.integration.webhooks.posting import Outcome, Target, post

# A small server is not met with more connections than it turns out to need.
FEWEST_AT_ONCE, MOST_AT_ONCE = 4, 64
MOST_QUEUED = 500  # New items fill the queue up to this. Retries go ahead of them.


class Message(NamedTuple):
    delivery: int
    item_id: str
    body: bytes


class Outbox:
    target: Target

    def __init__(self, loop: asyncio.AbstractEventLoop, session: aiohttp.ClientSession) -> None:
        self.queue: deque[Message] = deque()
        self.posters: set[asyncio.Task[None]] = set()
        self._outcomes: dict[int, Outcome] = {}
        self._at_once = FEWEST_AT_ONCE
        self._loop, self._session = loop, session

    @property
    def is_sending(self) -> bool:
        return bool(self.queue or self.posters)

    @property
    def is_behind(self) -> bool:
        return len(self.queue) >= MOST_QUEUED // 2

    def start(self) -> None:
        for _ in range(min(len(self.queue), self._at_once - len(self.posters))):
            self.posters.add(self._loop.create_task(self._post_queued()))

    def take_outcomes(self) -> dict[int, Outcome]:
        """By delivery, in the order in which they came."""
        self.posters = {poster for poster in self.posters if not poster.done()}
        outcomes, self._outcomes = self._outcomes, {}
        failures = sum(bool(outcome.problem) for outcome in outcomes.values())
        if 2 * failures > len(outcomes):
            self._at_once = max(self._at_once // 2, FEWEST_AT_ONCE)
        elif outcomes and self.queue:
            self._at_once = min(self._at_once * 2, MOST_AT_ONCE)
        return outcomes

    def abandon(self) -> None:
        for poster in self.posters:
            poster.cancel()
        self.posters.clear()
        self.queue.clear()
        self._outcomes.clear()

    async def _post_queued(self) -> None:
        while self.queue:
            delivery, item_id, body = self.queue.popleft()
            self._outcomes[delivery] = await post(self._session, self.target, item_id, body)
