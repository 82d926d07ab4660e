"""Reads the ledger."""

from collections.abc import Collection, Iterator

from django.db import connection
from django.db.models import Func, IntegerField

from ledger.chain import Entry
from ledger.models import Event

PAGE = 2000
LAST_VERSION = 2**31 - 1


def _query(statement: str, *parameters: object) -> list[tuple[object, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)  # type: ignore[arg-type]
        return list(cursor.fetchall())


def read(stream: str, first: int = 1, last: int = LAST_VERSION) -> Iterator[Entry]:
    """A stream's events from `first` to `last`, a page at a time."""
    while first <= last:
        rows = _query(
            "SELECT stream, version, type, at, payload, hash FROM ledger_event"
            " WHERE stream = %s AND version BETWEEN %s AND %s ORDER BY version LIMIT %s",
            *(stream, first, last, PAGE),
        )
        page = list(map(Entry._make, rows))
        yield from page
        if len(page) < PAGE:
            return
        first = page[-1].version + 1


def read_from_last(stream: str, kinds: Collection[str], version: int) -> list[Entry]:
    """A stream's events up to `version`, from the last that is of these kinds, if there is one."""
    starts = Event.objects.filter(stream=stream, version__lte=version, type__in=kinds)
    first = starts.order_by("-version").values_list("version", flat=True).first()
    return [] if first is None else list(read(stream, first, version))


class VersionAt(Func):
    """`VersionAt(stream, moment)` is a stream's version at that moment; 0 before its first event.

    Time never goes back within a stream, so the database bisects it without an index on time.
    """

    _middle = "(low + high + 1) / 2"
    _passed = f"(SELECT at FROM ledger_event WHERE stream = name AND version = {_middle}) <= moment"
    template = (
        "(WITH RECURSIVE asked (name, moment) AS (SELECT %(expressions)s),"
        " bounds (name, moment, low, high) AS (SELECT name, moment, 0,"
        " (SELECT coalesce(max(version), 0) FROM ledger_event WHERE stream = name) FROM asked"
        f" UNION ALL SELECT name, moment, CASE WHEN {_passed} THEN {_middle} ELSE low END,"
        f" CASE WHEN {_passed} THEN high ELSE {_middle} - 1 END FROM bounds WHERE low < high)"
        " SELECT max(low) FROM bounds)"
    )
    output_field = IntegerField()


def version_at(stream: str, at: int) -> int:
    [(version,)] = _query("SELECT " + VersionAt.template % {"expressions": "%s, %s"}, stream, at)
    return int(str(version))
