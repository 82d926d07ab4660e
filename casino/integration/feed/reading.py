"""Reads the feed a page at a time, for the API and for webhooks alike."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple, get_args

import msgspec

from casino.integration.feed import numbering, shapes
from casino.integration.models import OutsidePlayer
from ledger import clock, sql, store
from ledger.codec import encode
from ledger.models import FeedItem
from ledger.refusals import Refusal, RefusedError
from tables.streams.casino import CASINO
from tables.writing.unit import notice_rollback

MALFORMED = Refusal(
    "bad_input",
    "That is not a cursor. Send the `next` of an earlier page exactly as it was, or leave out "
    "`after` to start at the oldest item kept.",
)
OTHER_SITE = Refusal(
    "bad_input",
    "That cursor is from another site. Check the address, or leave out `after` to start at this "
    "site's oldest item.",
)
EXPIRED = Refusal(
    "cursor_expired",
    "That cursor is too old: items after it have been deleted. Read your players' balances again, "
    "and go on from this error's `next`.",
)
RESTORED = Refusal(
    "cursor_restored",
    "That cursor is from before a restore, which may have undone items that you have read. Read "
    "your players' balances again, go on from this error's `next`, and skip ids already seen.",
)

_FORM = re.compile(r"([0-9a-f]{8})-([0-9]{1,9})-([0-9]{1,18})(?:-([0-9a-f]{8}))?")


class Cursor(NamedTuple):
    site: str  # The start of the hash of the ledger's first event.
    restore: int  # The number of the latest restore when the cursor was given out.
    number: int  # The number of the last item read.
    # The stamp is the start of that item's id. The number alone would not do, because a restored
    # database gives it to another item.
    stamp: str = ""

    def __str__(self) -> str:
        return f"{self.site}-{self.restore}-{self.number}-{self.stamp}".removesuffix("-")

    def after(self, number: int, item_id: str = "") -> "Cursor":
        return Cursor(self.site, self.restore, number, item_id[:8])

    def fits(self, item_id: str) -> bool:
        return item_id.startswith(self.stamp)


class CursorError(RefusedError):
    """Refuses a cursor, and offers one in `next` that misses no item that is still kept."""

    def __init__(self, refusal: Refusal, next: Cursor) -> None:
        self.code, self.next = refusal.code, str(next)
        super().__init__(Refusal(refusal.code, refusal.sentence, details={"next": self.next}))


def parse_cursor(text: str) -> Cursor | None:
    found = _FORM.fullmatch(text.strip().lower())
    return Cursor(found[1], int(found[2]), int(found[3]), found[4] or "") if found else None


# For each type, the item's shape and the decoder of its data.
_SHAPES = {
    shape.__struct_config__.tag: (shape, msgspec.json.Decoder(shape.__annotations__["data"]).decode)
    for shape in get_args(shapes.AnyItem)
}
_OUTSIDE_IDS = (
    f"SELECT p.id, o.outside_id FROM ledger_player p LEFT JOIN {OutsidePlayer._meta.db_table} o"
    " ON o.player_id = p.id WHERE p.is_outside AND p.id {keys}"
)


def as_json(rows: Sequence[sql.Values]) -> list[bytes]:
    """Each row is an item's number, id, type, time and data."""
    items = []
    for _, item_id, kind, at, data in rows:
        shape, decode = _SHAPES[kind]
        items.append(shape(item_id, clock.iso(at), decode(data)))
    _name_players([player for item in items for player in _players_in(item.data)])
    return [encode(item) for item in items]


def _players_in(data: Any) -> Sequence[shapes.AboutPlayer]:
    return [data] if isinstance(data, shapes.AboutPlayer) else getattr(data, "players", ())


def _name_players(mentions: Sequence[shapes.AboutPlayer]) -> None:
    """Adds outside ids as items are read. No item stores one, so closing an account erases it."""
    if not mentions:
        return
    players = list({mention.player for mention in mentions})
    outside_ids: dict[int | None, str | None] = dict(sql.select(_OUTSIDE_IDS, players))
    for mention in mentions:
        if mention.player in outside_ids:
            mention.outside_id = outside_ids[mention.player]
        else:
            mention.player = None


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
    # A reader may come before the writer has noticed a restore, so it looks for one itself.
    notice_rollback()
    numbering.number_some()
    end = _end()
    cursor = _start(end) if after is None else _checked(after, end)
    rows = _rows_after(cursor, end, min(limit, MOST_ITEMS))
    items = [
        Item(row[1], row[2], json, end.after(row[0], row[1]))
        for row, json in zip(rows, as_json(rows), strict=True)
    ]
    return Page(items, items[-1].cursor if items else str(cursor))


def read_again(numbers: list[int]) -> dict[str, bytes]:
    """The JSON of those of these items that are still kept, by their ids."""
    items = FeedItem.objects.filter(number__in=numbers)
    rows = list(items.values_list("number", "item_id", "type", "at", "data"))
    return dict(zip([row[1] for row in rows], as_json(rows), strict=True))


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
    cursor = parse_cursor(text)
    if cursor is None:
        raise CursorError(MALFORMED, _start(end))
    if cursor.site != end.site:
        raise CursorError(OTHER_SITE, _start(end))
    if cursor.restore != end.restore or cursor.number > end.number:
        raise CursorError(RESTORED, _last_shared_place(cursor, end))
    return cursor


def _rows_after(cursor: Cursor, end: Cursor, limit: int) -> list[sql.Values]:
    rows = sql.fetch(
        "SELECT number, item_id, type, at, data FROM ledger_feeditem"
        " WHERE number >= %s ORDER BY number LIMIT %s",
        [cursor.number, limit + 1],
    )
    if rows and rows[0][0] == cursor.number and not cursor.fits(rows.pop(0)[1]):
        raise CursorError(RESTORED, _last_shared_place(cursor, end))
    # Numbers have no gaps, so one that is missing was tidied away. A page ends before such a gap.
    unbroken = [row for number, row in enumerate(rows, cursor.number + 1) if row[0] == number]
    if not unbroken and cursor.number < end.number:
        raise CursorError(EXPIRED, end.after(rows[0][0] - 1) if rows else end)
    return unbroken[:limit]


def _last_shared_place(cursor: Cursor, end: Cursor) -> Cursor:
    """How far the feed that a reader followed is known to be the same as the restored one."""
    before_restore = FeedItem.objects.filter(restore=cursor.restore, restore__lt=end.restore)
    last = before_restore.filter(number__lte=cursor.number).order_by("number").last()
    if last is None or (last.number == cursor.number and not cursor.fits(last.item_id)):
        return _start(end)
    return end.after(last.number, last.item_id)
