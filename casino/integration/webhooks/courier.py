"""Keeps one webhook's outbox filled from the database, and writes back what came of it.

A delivery's row is committed before it is posted, in the transaction that moves the cursor. A
worker that is killed therefore leaves rows, which the next one takes over when the lease ends.
"""

import asyncio
import time
from collections import deque
from typing import NamedTuple

import aiohttp
from django.db import transaction

from casino.integration.feed import reading
from casino.integration.feed.reading import CursorError
from casino.integration.models import Delivery, Webhook
from casino.integration.webhooks import retrying
from casino.integration.webhooks.posting import TIME_LIMIT_SECONDS, Outcome, Target, post
from ledger import clock

FIRST_AT_ONCE, MOST_AT_ONCE = 4, 64
# A post should spend no longer than this behind others at the receiver, which leaves most of the
# time limit to spare.
LONGEST_WAIT_SECONDS = 2.0
_ANSWERS_BEFORE_TRIAL = 32
MOST_QUEUED = 500  # New items fill the queue up to this length. Retries go ahead of them.


class Message(NamedTuple):
    delivery: int
    item_id: str
    body: bytes


class Pace:
    """Fits the number of posts at once to the receiver, by how long it takes to answer.

    A receiver that works on posts side by side answers many as quickly as one, and is sent more.
    One that makes them queue answers later with each that is added, and is sent no more.
    """

    def __init__(self) -> None:
        self.at_once = FIRST_AT_ONCE
        self._unqueued_seconds = 0.0  # How long an answer takes when the post waits for no other.
        self._answers = 0

    def adjust(self, outcome: Outcome, seconds: float, under_way: int, more_wait: bool) -> None:
        """`under_way` counts the posts that were out when this one left, and includes it."""
        if not outcome.problem:
            self._answers += 1
            is_fresh = under_way == 1 or not self._unqueued_seconds
            self._unqueued_seconds = seconds if is_fresh else min(seconds, self._unqueued_seconds)
        allowed = self._unqueued_seconds + LONGEST_WAIT_SECONDS
        fitting = round(under_way * allowed / max(seconds, 0.001))
        if self._answers % _ANSWERS_BEFORE_TRIAL == 0:
            # Only a trial can show whether a very slow receiver would take two posts at once.
            fitting = max(fitting, 2)
        if outcome.unavailable or seconds >= TIME_LIMIT_SECONDS:
            self.at_once = max(self.at_once // 2, 1)
        elif seconds > allowed:
            self.at_once = max(min(self.at_once, fitting), 1)
        elif more_wait and not outcome.problem and fitting > self.at_once:
            self.at_once = min(self.at_once + 1, MOST_AT_ONCE)


class Outbox:
    target: Target

    def __init__(self, loop: asyncio.AbstractEventLoop, session: aiohttp.ClientSession) -> None:
        self.queue: deque[Message] = deque()
        self.posters: set[asyncio.Task[None]] = set()
        self._outcomes: dict[int, Outcome] = {}
        self._pace, self._under_way = Pace(), 0
        self._is_held = False  # The receiver asked for a pause that the courier has not yet seen.
        self._loop, self._session = loop, session

    @property
    def is_sending(self) -> bool:
        return bool(self.queue or self.posters)

    @property
    def is_behind(self) -> bool:
        return len(self.queue) >= MOST_QUEUED // 2

    def start(self) -> None:
        for _ in range(min(len(self.queue), self._pace.at_once - len(self.posters))):
            self.posters.add(self._loop.create_task(self._post_queued()))

    def take_outcomes(self) -> dict[int, Outcome]:
        """Hands over the outcomes so far by delivery id."""
        self.posters = {poster for poster in self.posters if not poster.done()}
        outcomes, self._outcomes, self._is_held = self._outcomes, {}, False
        return outcomes

    def abandon(self) -> None:
        for poster in self.posters:
            poster.cancel()
        self.posters.clear()
        self.queue.clear()
        self._outcomes.clear()

    async def _post_queued(self) -> None:
        while self.queue and not self._is_held and self._under_way < self._pace.at_once:
            delivery, item_id, body = self.queue.popleft()
            self._under_way += 1
            started, under_way = time.monotonic(), self._under_way
            try:
                outcome = await post(self._session, self.target, item_id, body)
            finally:
                self._under_way -= 1
            self._outcomes[delivery] = outcome
            self._is_held |= bool(outcome.held_until)
            self._pace.adjust(outcome, time.monotonic() - started, under_way, bool(self.queue))


LEASE = 5 * clock.SECOND
MOST_WHILE_DOWN = 16
# A delivery that is due later than this was taken by a worker, or was dated by a clock that has
# since been set back.
_BEYOND_ANY_RETRY = 2 * retrying.LONGEST_RETRY_OF_REJECTED
_SAVED = (
    "cursor", "leased_until", "delivered_at", "failures", "failing_since", "problem",
    "resting_until", "held_until", "alarmed",
)  # fmt: skip
_EXPIRED = "Items left the feed before they could be sent. Have the receiver read balances again."


class Courier:
    def __init__(self, outbox: Outbox) -> None:
        self.outbox = outbox
        self._lease: int | None = None  # This is None while the courier is sending nothing.

    def step(self, webhook: Webhook) -> None:
        """Records outcomes and refills the outbox, in one commit or, if idle, in none."""
        now, outbox = clock.now(), self.outbox
        if webhook.leased_until != self._lease:
            self.abandon()  # Another worker has taken over, or the database was restored.
            if not clock.has_passed(LEASE, webhook.leased_until - LEASE, now):
                return
        outcomes = outbox.take_outcomes()
        room_for_new, room_for_retries = self._room(webhook, now)
        page, missed = _read_feed(webhook, room_for_new)
        due = webhook.deliveries.filter(due_at__lte=now).order_by("due_at")[:room_for_retries]
        stranded = webhook.deliveries.filter(due_at__gt=now + _BEYOND_ANY_RETRY)
        if not (
            outcomes
            or page.next != webhook.cursor
            or retrying.needs_alarm(webhook, now)
            or (self._lease - now < LEASE // 2 if self._lease else stranded.exists())
            or due.exists()
        ):
            return
        with transaction.atomic():
            row = Webhook.objects.filter(pk=webhook.pk)
            if not row.filter(leased_until=webhook.leased_until).update(leased_until=now):
                self.abandon()
                return
            was_down = retrying.is_down(webhook)
            retrying.record(webhook, outcomes, now)
            if retrying.needs_alarm(webhook, now):
                retrying.raise_alarm(webhook)
            if missed:
                retrying.report_missed(webhook, _EXPIRED)
            if not self._lease:
                stranded.update(due_at=now)
            if retrying.is_held(webhook, now) or (retrying.is_down(webhook) and not was_down):
                self._put_back(now)
            if not retrying.is_resting(webhook, now):
                outbox.queue.extendleft(reversed(_take(webhook, list(due))))
                outbox.queue.extend(_add(webhook, page, now))
            self._lease = clock.now() + LEASE if outbox.is_sending else None
            webhook.leased_until = self._lease or now
            row.update(**{column: getattr(webhook, column) for column in _SAVED})
        outbox.target = Target(webhook)

    def abandon(self) -> None:
        self.outbox.abandon()
        self._lease = None

    def _room(self, webhook: Webhook, now: int) -> tuple[int, int]:
        """How many new items, and how many retries, may be queued now.

        New items always get a share, so that none waits for ever behind rejected ones.
        """
        if retrying.is_resting(webhook, now):
            return 0, 0
        if retrying.is_down(webhook):
            return (0, 0) if self.outbox.is_sending else (MOST_WHILE_DOWN, MOST_WHILE_DOWN)
        room = MOST_QUEUED - len(self.outbox.queue)
        return max(room, 0), max(room + MOST_AT_ONCE, 0)  # A retry need not wait for a full queue.

    def _put_back(self, now: int) -> None:
        queued = [message.delivery for message in self.outbox.queue]
        Delivery.objects.filter(id__in=queued).update(due_at=now)
        self.outbox.queue.clear()


def _read_feed(webhook: Webhook, limit: int) -> tuple[reading.Page, bool]:
    """Returns the next page, and whether items expired unread.

    A restore does not count as missing any, because the feed reports it in an item of its own.
    """
    if not limit:
        return reading.Page([], webhook.cursor), False
    try:
        return reading.read_page(webhook.cursor, limit), False
    except CursorError as error:
        return reading.Page([], error.next), error.code == "cursor_expired"


def _add(webhook: Webhook, page: reading.Page, now: int) -> list[Message]:
    rows = Delivery.objects.bulk_create(
        Delivery(
            webhook_id=webhook.pk,
            item_number=item.place.number,
            item_id=item.id,
            item_type=item.type,
            queued_at=now,
            due_at=clock.NEVER,
        )
        for item in page.items
    )
    webhook.cursor = page.next
    return [Message(row.pk, item.id, item.json) for row, item in zip(rows, page.items, strict=True)]


def _take(webhook: Webhook, due: list[Delivery]) -> list[Message]:
    bodies = reading.read_again([row.item_number for row in due])
    kept = [row for row in due if row.item_id in bodies]
    Delivery.objects.filter(id__in=[row.pk for row in kept]).update(due_at=clock.NEVER)
    if gone := [row.pk for row in due if row.item_id not in bodies]:
        Delivery.objects.filter(id__in=gone).update(
            state=Delivery.State.FAILED, due_at=None, problem="The item is no longer in the feed"
        )
        retrying.report_missed(webhook, _EXPIRED)
    return [Message(row.pk, row.item_id, bodies[row.item_id]) for row in kept]
