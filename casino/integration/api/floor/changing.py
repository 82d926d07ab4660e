"""What every change to the floor shares: a reason, and the revision that the caller saw."""

from collections.abc import Callable
from typing import Annotated

from msgspec import Meta, Struct

from casino.console import changes
from tables.blackjack.refusals import Refusal, RefusedError

STALE = Refusal(
    "stale", "That is not the latest revision, so nothing was done. Read it again, and then decide."
)


class Reasoned(Struct, forbid_unknown_fields=True):
    reason: Annotated[
        str, Meta(max_length=changes.LONGEST_REASON, min_length=1, pattern=r"\A[^\x00]*\Z")
    ]

    def __post_init__(self) -> None:
        self.reason = changes.tidy_reason(self.reason)
        if not self.reason:
            raise ValueError("the reason is empty")


class Change(Reasoned):
    seen: Annotated[int, Meta(ge=0, description="The revision that you last read, or 0 to create")]


def change(
    stream: str,
    sent: Change,
    read: Callable[[], tuple[int, bool]],
    make: Callable[[], object],
) -> None:
    """Calls `make`, unless `read` shows that it is needless or would overwrite someone's change.

    `read` gives the revision, and whether things are already as the caller wants them. That comes
    first, so a repeat is answered as a success, unless someone has undone the change meanwhile.
    """
    with changes.one_at_a_time(stream):
        revision, is_done = read()
        if is_done:
            return
        if revision != sent.seen:
            raise RefusedError(STALE)
        make()
