"""The checkpoints that the database holds."""

from collections.abc import Iterator
from itertools import chain

from django.db.models.functions import Left

from casino.proof import models

_PAGE = 100


def newest() -> models.StoredCheckpoint | None:
    return models.StoredCheckpoint.objects.order_by("-number").first()


def newest_number() -> int:
    return (
        models.StoredCheckpoint.objects.order_by("-number").values_list("pk", flat=True).first()
        or 0
    )


def newest_time() -> int:
    return (
        models.StoredCheckpoint.objects.order_by("-number").values_list("at", flat=True).first()
        or 0
    )


def newest_names_key(key: str) -> bool:
    """Reads only the start of the line, which has the key, since its heads may be many."""
    starts = models.StoredCheckpoint.objects.order_by("-number").values_list(Left("line", 400))
    return any(key in start for (start,) in starts[:1])


def count(last: int) -> int:
    return models.StoredCheckpoint.objects.filter(number__lte=last).count()


def pages(last: int, first: int = 1) -> Iterator[list[str]]:
    """The lines of the checkpoints from `first` to `last`, oldest first, some at a time."""
    rows = models.StoredCheckpoint.objects.filter(number__lte=last).order_by("number")
    # From the start, it also finds a forged row whose number is below 1.
    rest = rows.filter(number__gte=first) if first > 1 else rows
    while page := list(rest.values_list("number", "line")[:_PAGE]):
        yield [str(line) for _, line in page]
        rest = rows.filter(number__gt=page[-1][0])


def lines(last: int, first: int = 1) -> Iterator[str]:
    return chain.from_iterable(pages(last, first))
