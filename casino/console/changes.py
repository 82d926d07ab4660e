"""Keeps one operator from overwriting another's change, in the console and in the API alike."""

from contextlib import AbstractContextManager

from django.db.models import Max

from casino.accounts.resending.once import alone
from ledger.models import NotableEvent

LONGEST_REASON = 300


def one_at_a_time(stream: str) -> AbstractContextManager[None]:
    """Hold this from checking what the operator saw until the change is made."""
    return alone(f"changing {stream}")


def last_version(stream: str, *types: str) -> int | None:
    """The version of the stream's latest event of these types."""
    # Asked for several types at once, SQLite would read back through the whole stream.
    of_each = [NotableEvent.objects.filter(stream=stream, type=type) for type in types]
    latest = [rows.aggregate(last=Max("version"))["last"] for rows in of_each]
    return max(filter(None, latest), default=None)


def tidy_reason(typed: str) -> str:
    return " ".join(typed.split())
