"""The checkpoints that the database holds."""

from collections.abc import Iterator

from django.db.models.functions import Left

from casino.proof import models

_PAGE = 50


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


def lines(last: int) -> Iterator[str]:
    """Oldest first, up to the one numbered `last`."""
    rows = models.StoredCheckpoint.objects.filter(number__lte=last).order_by("number")
    page = list(rows[:_PAGE])
    while page:
        yield from (str(row.line) for row in page)
        page = list(rows.filter(number__gt=page[-1].number)[:_PAGE])
