"""Gives committed items their places in the feed, one sequencer at a time.

On PostgreSQL a transaction that took a lower id may commit later, so a cursor over ids would pass
its item by. Numbers given after the commit only ever appear in order, and without gaps.
"""

import time

from django.db import transaction

from ledger import sql, waiting
from ledger.models import FeedEnd, FeedItem
from tables.writing.pacing import giving_way

ITEMS_PER_STEP = 1000
_TAKE_OLDEST = (
    "DELETE FROM ledger_newfeeditem WHERE id IN"
    f" (SELECT id FROM ledger_newfeeditem ORDER BY id LIMIT {ITEMS_PER_STEP})"
    " RETURNING id, item_id, type, at, data"
)
# This selects the number of the latest restore, and the number of the feed's last item.
POSITION_SQL = (
    "SELECT last_restore, coalesce((SELECT last_number FROM ledger_feedend WHERE id = 1), 0)"
    " FROM tables_floor WHERE id = 1"
)


def number_some() -> bool:
    """Numbers the oldest items that wait, and returns whether more may be waiting."""
    if not sql.select("SELECT id FROM ledger_newfeeditem ORDER BY id LIMIT 1"):
        return False  # Checking first means that an idle reader writes nothing and takes no lock.
    with transaction.atomic():
        sql.tune_transaction()
        waiting.lock_name_when_free("the feed's numbering")
        [(restore, number)] = sql.fetch(POSITION_SQL, ())
        taken, writes = sql.fetch(_TAKE_OLDEST, ()), sql.Writes()
        for _, *item in sorted(taken):
            number += 1
            writes.rows[FeedItem].append((number, restore, *item))
        writes.rows[FeedEnd].append((1, number))
        writes.flush()
    return len(taken) == ITEMS_PER_STEP


def number_all(seconds: float) -> None:
    """Numbers every waiting item, or as many as it can in `seconds`."""
    stop_at, more = time.monotonic() + seconds, True
    while more and time.monotonic() < stop_at:
        with giving_way():
            more = number_some()
