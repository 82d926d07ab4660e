"""A reader's place in the feed, and why one may be refused."""

import re
from typing import NamedTuple

from ledger.refusals import Refusal, RefusedError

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
    number: int  # That of the last item read.
    # The start of that item's id, since a restored database gives its number to another item.
    stamp: str = ""

    def __str__(self) -> str:
        return f"{self.site}-{self.restore}-{self.number}-{self.stamp}".removesuffix("-")

    def after(self, number: int, item_id: str = "") -> "Cursor":
        return Cursor(self.site, self.restore, number, item_id[:8])

    def fits(self, item_id: str) -> bool:
        return item_id.startswith(self.stamp)


class CursorError(RefusedError):
    """Going on from `next` misses no item that is still kept."""

    def __init__(self, refusal: Refusal, next: Cursor) -> None:
        self.code, self.next = refusal.code, str(next)
        super().__init__(Refusal(refusal.code, refusal.sentence, details={"next": self.next}))


def parse(text: str) -> Cursor | None:
    found = _FORM.fullmatch(text.strip().lower())
    return Cursor(found[1], int(found[2]), int(found[3]), found[4] or "") if found else None
