"""Writes the feed's items, each in the transaction of what it reports.

A new item has no number yet: `casino.integration.feed` numbers them once they have committed. Items
are not a projection, so a rebuild or an audit neither writes nor reads them.
"""

import os
from collections.abc import Mapping

from django.db import transaction

from ledger import clock, sql, waiting
from ledger.codec import encode
from ledger.models import FeedEnd, FeedReader, NewFeedItem

HAS_READERS_SQL = "EXISTS (SELECT 1 FROM ledger_feedreader)"
WEBHOOK_READER = "webhook:"  # The name of a reader that is a webhook starts with this.


def add_item(writes: sql.Writes, kind: str, at: int, data: Mapping[str, object]) -> None:
    """Queues an item. The caller must have checked, in this transaction, that there are readers."""
    # The id is random, because a restored database would give out a counted one a second time.
    writes.rows[NewFeedItem].append((os.urandom(12).hex(), kind, at, encode(data).decode()))


def publish(kind: str, at: int, data: Mapping[str, object]) -> None:
    """Writes an item in the caller's transaction, unless the feed has no reader."""
    hold_off_first_reader()
    if FeedReader.objects.exists():
        writes = sql.Writes()
        add_item(writes, kind, at, data)
        writes.flush()


def hold_off_first_reader() -> None:
    """Keeps the feed from being switched on until this transaction ends.

    Call it before asking whether the feed has readers. `sql.tune_transaction` takes the same lock.
    """
    waiting.lock_name(sql.FEED_SWITCH, shared=True)


def add_reader(name: str) -> None:
    """Switches the feed on. Whatever commits after the caller's transaction has its item."""
    with transaction.atomic():
        # Another reader's row is locked, so that it cannot be removed before this one is added.
        was_on = FeedReader.objects.select_for_update().first() is not None
        if not was_on:
            # This waits for the transactions that found no reader, and holds up the later ones.
            waiting.lock_name(sql.FEED_SWITCH)
            was_on = FeedReader.objects.exists()
        FeedReader.objects.get_or_create(name=name)
        _, is_first_ever = FeedEnd.objects.get_or_create(id=1)
        if not was_on and not is_first_ever:
            publish("feed.resumed", clock.now(), {})


def remove_reader(name: str) -> None:
    FeedReader.objects.filter(name=name).delete()
