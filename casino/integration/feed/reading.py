"""Reads the feed a page at a time, for the API and for webhooks alike."""

from typing import NamedTuple

from casino.integration.feed import cursors, numbering, presenting
from casino.integration.feed.cursors import Cursor, CursorError
from ledger import sql, store
from ledger.models import FeedItem
from tables.streams.casino import CASINO
from tables.writing.unit import notice_rollback

USUAL_LIMIT = 100
# A full step of numbering fills any page, so a short page means that the reader has caught up.
MOST_ITEMS = numbering.ITEMS_PER_STEP
_LONGEST_NUMBERING_SECONDS = 5


class Item(NamedTuple):
    id: str
    type: str
    json: bytes
    place: Cursor

    @property
    def cursor(self) -> str:
        """Where to go on from, after this item."""
        return str(self.place)


class Page(NamedTuple):
    items: list[Item]
    next: str


def read_page(after: str | None, limit: int = USUAL_LIMIT) -> Page:
    """The items after a cursor, or the oldest ones. Raises CursorError rather than miss any."""
    notice_rollback()  # The reader may be here before the writer has noticed.
    numbering.number_some()
    end = _end()
    cursor = _start(end) if after is None else _checked(after, end)
    rows = _rows_after(cursor, end, min(limit, MOST_ITEMS))
    items = [
        Item(row[1], row[2], json, end.after(row[0], row[1]))
        for row, json in zip(rows, presenting.as_json(rows), strict=True)
    ]
    return Page(items, items[-1].cursor if items else str(cursor))


def read_again(numbers: list[int]) -> dict[str, bytes]:
    """The JSON of those of these items that are still kept, by their ids."""
    items = FeedItem.objects.filter(number__in=numbers)
    rows = list(items.values_list("number", "item_id", "type", "at", "data"))
    return dict(zip([row[1] for row in rows], presenting.as_json(rows), strict=True))


def latest_cursor() -> str:
    """The cursor of a reader that wants only what happens from now on."""
    notice_rollback()
    numbering.number_all(_LONGEST_NUMBERING_SECONDS)
    return str(_end())


def _end() -> Cursor:
    [(restore, last_number)] = sql.select(numbering.POSITION_SQL)
    return Cursor(bytes(next(store.read(CASINO, 1, 1)).hash).hex()[:8], restore, last_number)


def _start(end: Cursor) -> Cursor:
    oldest = FeedItem.objects.order_by("number").values_list("number", flat=True).first()
    return end if oldest is None else end.after(oldest - 1)


def _checked(text: str, end: Cursor) -> Cursor:
    cursor = cursors.parse(text)
    if cursor is None:
        raise CursorError(cursors.MALFORMED, _start(end))
    if cursor.site != end.site:
        raise CursorError(cursors.OTHER_SITE, _start(end))
    if cursor.restore != end.restore or cursor.number > end.number:
        raise CursorError(cursors.RESTORED, _last_shared_place(cursor, end))
    return cursor


def _rows_after(cursor: Cursor, end: Cursor, limit: int) -> list[sql.Values]:
    rows = sql.fetch(
        "SELECT number, item_id, type, at, data FROM ledger_feeditem"
        " WHERE number >= %s ORDER BY number LIMIT %s",
        [cursor.number, limit + 1],
    )
    if rows and rows[0][0] == cursor.number and not cursor.fits(rows.pop(0)[1]):
        raise CursorError(cursors.RESTORED, _last_shared_place(cursor, end))
    # Numbers have no gaps, so one that is missing was tidied away. A page ends before such a gap.
    unbroken = [row for number, row in enumerate(rows, cursor.number + 1) if row[0] == number]
    if not unbroken and cursor.number < end.number:
        raise CursorError(cursors.EXPIRED, end.after(rows[0][0] - 1) if rows else end)
    return unbroken[:limit]


def _last_shared_place(cursor: Cursor, end: Cursor) -> Cursor:
    """How far the feed that a reader followed is known to be the same as the restored one."""
    before_restore = FeedItem.objects.filter(restore=cursor.restore, restore__lt=end.restore)
    last = before_restore.filter(number__lte=cursor.number).order_by("number").last()
    if last is None or (last.number == cursor.number and not cursor.fits(last.item_id)):
        return _start(end)
    return end.after(last.number, last.item_id)
