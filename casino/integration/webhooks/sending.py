"""Runs every webhook's posts on one event loop, so that none waits for another's receiver.

The loop pauses for the database's work. It outlasts each task, and so do its connections.
"""

import asyncio
import logging
import time
from functools import cache

from django.db import DatabaseError, InterfaceError

from casino.integration.models import Webhook
from casino.integration.webhooks import posting
from casino.integration.webhooks.courier import Courier, Outbox

log = logging.getLogger(__name__)

STEP_SECONDS = 0.2
LONGEST_TURN_SECONDS = 30
_PAUSE_AFTER_FAULT_SECONDS = 3


class Sender:
    def __init__(self) -> None:
        self._loop = posting.Loop()
        self._session = self._loop.run_until_complete(posting.open_session())
        self._couriers: dict[int, Courier] = {}
        self._paused_until: dict[int, float] = {}

    def take_turn(self) -> None:
        """Sends until nothing is due or under way. If that takes long, the next turn goes on."""
        turn_ends = time.monotonic() + LONGEST_TURN_SECONDS
        try:
            while self.step() and time.monotonic() < turn_ends:
                pass
        except (DatabaseError, InterfaceError) as error:
            log.warning("Webhooks wait for the database: %s", error)
            time.sleep(_PAUSE_AFTER_FAULT_SECONDS)

    def step(self) -> bool:
        """Steps each webhook's courier, lets posts run, and returns whether any were under way."""
        webhooks = Webhook.objects.in_bulk()
        for removed in self._couriers.keys() - webhooks.keys():
            self._couriers.pop(removed).abandon()
        for webhook in webhooks.values():
            if time.monotonic() >= self._paused_until.get(webhook.pk, 0):
                self._step(webhook)
        return self._loop.run_until_complete(self._post())

    def close(self) -> None:
        for courier in self._couriers.values():
            courier.abandon()
        self._loop.run_until_complete(self._session.close())
        self._loop.close()

    def _step(self, webhook: Webhook) -> None:
        if webhook.pk not in self._couriers:
            self._couriers[webhook.pk] = Courier(Outbox(self._loop, self._session))
        courier = self._couriers[webhook.pk]
        try:
            courier.step(webhook)
        except Exception:
            # After a fault, the courier's queue may not match what was committed.
            courier.abandon()
            self._paused_until[webhook.pk] = time.monotonic() + _PAUSE_AFTER_FAULT_SECONDS
            log.exception("%s met a fault, and will go on.", webhook)

    async def _post(self) -> bool:
        # This pause lets the loop notice idle connections that were closed, before a post uses one.
        await asyncio.sleep(0.001)
        outboxes = [each.outbox for each in self._couriers.values() if each.outbox.is_sending]
        for outbox in outboxes:
            outbox.start()
        if not outboxes:
            return False
        # An outbox with a long queue is refilled as soon as it runs dry. Others can wait, so that
        # steady play is recorded in a few large commits.
        hurried = [each for each in outboxes if each.is_behind]
        if posters := [poster for each in hurried for poster in each.posters]:
            await asyncio.wait(posters, timeout=STEP_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        else:
            await asyncio.sleep(STEP_SECONDS)
        return True


@cache
def sender() -> Sender:
    """The one sender of this process."""
    return Sender()
