"""Reads the ledger."""

from collections.abc import Iterator

from django.db import connection

from ledger.chain import Entry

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


def version_at(stream: str, at: int) -> int:
    """The stream's version at a moment; 0 before its first event.

    Time never goes back within a stream, so one statement bisects it without an index on time.
    """
    middle = "(low + high + 1) / 2"
    reached = f"(SELECT at FROM ledger_event WHERE stream = %s AND version = {middle}) <= %s"
    [(version,)] = _query(
        "WITH RECURSIVE bounds (low, high) AS ("
        " SELECT 0, coalesce(max(version), 0) FROM ledger_event WHERE stream = %s UNION ALL"
        f" SELECT CASE WHEN {reached} THEN {middle} ELSE low END,"
        f" CASE WHEN {reached} THEN high ELSE {middle} - 1 END FROM bounds WHERE low < high"
        ") SELECT max(low) FROM bounds",
        *(stream, stream, at, stream, at),
    )
    return int(str(version))
