"""The ledger keeps time as whole microseconds since 1970, which hash and sort exactly."""

import time
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

from django.utils.timezone import get_default_timezone

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
NEVER = 2**63 - 1  # This is later than any event, even one dated ahead of the clock.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def now() -> int:
    return time.time_ns() // 1000


def has_passed(period: int, since: int, now: int) -> bool:
    """Whether something that lasts for `period`, and began at `since`, is over.

    If `since` is a whole period or more in the future, the clock was wrong then. That counts as
    over too, or the wait would last until the clock reached that date.
    """
    return abs(now - since) >= period


def not_passed(period: int, now: int, *, ends: bool = False) -> tuple[int, int]:
    """The first and the last `since` for which `has_passed` is false, for a `__range` filter.

    Pass `ends` for a column that holds when the period ends, and not when it began.
    """
    middle = now + period if ends else now
    return middle - period + 1, middle + period - 1


def to_datetime(at: int) -> datetime:
    return _EPOCH + timedelta(microseconds=at)


def from_datetime(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(microseconds=1)


@lru_cache(maxsize=256)
def iso(at: int) -> str:
    return to_datetime(at).isoformat(timespec="microseconds").replace("+00:00", "Z")


@lru_cache(maxsize=16)
def local_day(at: int) -> str:
    """The date in the site's time zone."""
    return to_datetime(at).astimezone(get_default_timezone()).date().isoformat()


def today() -> date:
    return date.fromisoformat(local_day(now()))


def midnight(day: date) -> int:
    """The moment at which a day starts in the site's time zone."""
    return from_datetime(datetime(day.year, day.month, day.day, tzinfo=get_default_timezone()))
