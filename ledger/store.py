"""The one reader of the ledger. It serves rows and packs alike.

Packing moves events from rows to a pack in one transaction, and each statement here looks in both
places. A reader therefore sees every event once, even while packing runs.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

from django.db import connection

from ledger import packs
from ledger.chain import Entry
from ledger.codec import encode

PAGE = 2000
LAST_VERSION = 2**31 - 1
_FIRST_PAGE = 64  # Pages grow from this size, since many callers stop after a few events.
_PLACES_AT_ONCE = 500

Place: TypeAlias = tuple[str, int]  # A stream and a version.

# A query for each stream's `stream`, last `version` and number of `events`. A stream may come
# twice, so take the highest version and the sum of the events. It reads the whole ledger's index.
SIZES_SQL = (
    "SELECT stream, max(CAST(version AS BIGINT)) AS version, count(*) AS events"
    " FROM ledger_event GROUP BY stream UNION ALL"
    " SELECT stream, max(last_version), sum(last_version - CAST(first_version AS BIGINT) + 1)"
    " FROM ledger_pack GROUP BY stream"
)
# A query for each stream's `stream` and last `version`, which is never packed. It leaps from one
# stream to the next in the index, so it costs the same however long they are.
LAST_VERSIONS_SQL = (
    "WITH RECURSIVE streams (name) AS (SELECT min(stream) FROM ledger_event UNION ALL"
    " SELECT (SELECT min(stream) FROM ledger_event WHERE stream > name)"
    " FROM streams WHERE name IS NOT NULL) SELECT name AS stream,"
    " (SELECT max(version) FROM ledger_event WHERE stream = name) AS version"
    " FROM streams WHERE name IS NOT NULL"
)

_PACK_OVERLAPS = (
    f"stream = name AND first_version BETWEEN low - {packs.MOST_EVENTS} AND high"
    " AND last_version >= low"
)


class Span(NamedTuple):
    stream: str
    first: int
    last: int


def read(stream: str, first: int = 1, last: int = LAST_VERSION) -> Iterator[Entry]:
    """A stream's events from `first` to `last`, a page at a time."""
    size = min(_FIRST_PAGE, PAGE) if last == LAST_VERSION else PAGE
    while first <= last:
        edge = min(first + size - 1, last)
        [page] = read_spans([Span(stream, first, edge)])
        yield from page
        reached = page[-1].version if page else first - 1
        if edge == last:
            return
        if reached == edge:
            first, size = edge + 1, min(4 * size, PAGE)
            continue
        # This is the stream's end, unless damage has left a gap that is longer than the page.
        following = _nearest("min", Span(stream, reached + 1, last))
        if following is None or following <= edge:
            return
        first = following


def read_back(
    stream: str, last: int = LAST_VERSION, kinds: Collection[str] | None = None
) -> Iterator[Entry]:
    """A stream's events from `last` down to its first. With `kinds`, only those of these types."""
    size = min(_FIRST_PAGE, PAGE)
    start = _nearest("max", Span(stream, 1, last)) if last >= LAST_VERSION - 1 else last
    while start is not None and start >= 1:
        edge = max(1, start - size + 1)
        [page] = read_spans([Span(stream, edge, start)])
        for entry in reversed(page):
            # A damaged pack may hide a wanted event, so skipping it could give a stale one.
            if kinds is None or entry.type in kinds or entry.type == packs.DAMAGED:
                yield entry
        start = edge - 1 if page else _nearest("max", Span(stream, 1, edge - 1))
        size = min(4 * size, PAGE)


def read_from_last(stream: str, kinds: Collection[str], version: int) -> list[Entry]:
    """The events from the latest one of these kinds up to `version`; empty if there is none."""
    found = []
    for entry in read_back(stream, version):
        found.append(entry)
        if entry.type in kinds or entry.type == packs.DAMAGED:
            return found[::-1]
    return []


def read_places(places: Iterable[Place]) -> dict[Place, Entry]:
    """The events at these places, in one query. One that does not exist is left out."""
    spans = [Span(stream, version, version) for stream, version in sorted(set(places))]
    found = read_spans(spans)
    return {(entry.stream, entry.version): entry for entries in found for entry in entries}


def read_each(places: Iterable[Place]) -> Iterator[Entry]:
    """The events at any number of places, in the order given and without their hashes."""
    remaining = iter(places)
    while some := list(islice(remaining, _PLACES_AT_ONCE)):
        found = read_spans([Span(name, each, each) for name, each in some], hashed=False)
        yield from chain.from_iterable(found)


def read_spans(spans: Sequence[Span], *, hashed: bool = True) -> list[list[Entry]]:
    """The events of each span, in order, in one query. All are held in memory at once.

    A caller that needs no hashes saves most of the cost of packed events with `hashed=False`.
    """
    found: list[list[Entry]] = [[] for _ in spans]
    rows = _for_each(
        spans,
        (
            "version, type, at, payload, hash, CAST(NULL AS INTEGER), NULL, NULL",
            "ledger_event",
            "stream = name AND version BETWEEN low AND high",
        ),
        (
            "first_version, NULL, at, NULL, hash, last_version, previous, data",
            "ledger_pack",
            _PACK_OVERLAPS,
        ),
    )
    for index, version, kind, at, payload, stored_hash, last, previous, data in rows:
        span = spans[index]
        if last is None:
            found[index].append(Entry(span.stream, version, kind, at, payload, stored_hash))
        else:
            packed = packs.Packed(span.stream, version, last, at, previous, stored_hash, data)
            found[index] += packs.unpack(packed, span.first, span.last, hashed=hashed)
    for entries in found:
        # A forged row that a pack also holds comes out twice, which the audit reports.
        entries.sort(key=attrgetter("version"))
    return found


def last_versions(streams: Sequence[str]) -> dict[str, int]:
    """Each stream's latest version, in one query. It is 0 for a stream with no events."""
    spans = [Span(stream, 1, LAST_VERSION) for stream in streams]
    return {stream: last or 0 for stream, last in zip(streams, _ends("max", spans), strict=True)}


def version_at(stream: str, at: int) -> int:
    """A stream's version at the time `at`, or 0 if that is before its first event."""
    return versions_at([(stream, at)])[0]


def versions_at(moments: Sequence[tuple[str, int]]) -> list[int]:
    """`version_at` for each stream and moment, in one query."""
    versions = [0] * len(moments)
    for index, version, *pack in _query(_bisection(), [(*each, 0) for each in moments]):
        if pack[0] is not None:
            stream, moment = moments[index]
            version = packs.version_at(packs.Packed(stream, *pack), moment)
        versions[index] = version
    return versions


def _bisection() -> str:
    """SQL that finds a stream's last version up to a time, which is passed as `low`.

    Time never goes back within a stream, so a binary search of its rows needs no index on time. The
    next pack is returned too, because the time may fall inside it.
    """
    middle = "(early + late + 1) / 2"
    passed = f"(SELECT at FROM ledger_event WHERE stream = name AND version = {middle}) <= moment"
    return (
        f"WITH RECURSIVE {_asked()}, bounds (n, name, moment, early, late) AS (SELECT n, name, low,"
        " coalesce((SELECT last_version FROM ledger_pack WHERE stream = name AND at <= low"
        " ORDER BY at DESC, first_version DESC LIMIT 1), 0),"
        " coalesce((SELECT first_version - 1 FROM ledger_pack WHERE stream = name AND at > low"
        " ORDER BY at, first_version LIMIT 1),"
        " (SELECT max(version) FROM ledger_event WHERE stream = name), 0) FROM asked"
        f" UNION ALL SELECT n, name, moment, CASE WHEN {passed} THEN {middle} ELSE early END,"
        f" CASE WHEN {passed} THEN late ELSE {middle} - 1 END FROM bounds WHERE early < late)"
        " SELECT n, early, first_version, last_version, at, previous, hash, data FROM bounds"
        " LEFT JOIN ledger_pack ON stream = name AND first_version = early + 1 WHERE early >= late"
    )


def _nearest(end: str, span: Span) -> int | None:
    return _ends(end, [span])[0]


def _ends(end: str, spans: Sequence[Span]) -> list[int | None]:
    """The lowest ("min") or highest ("max") version that exists in each span."""
    column, order = ("first_version", "") if end == "min" else ("last_version", "DESC")
    rows = _query(
        f"WITH {_asked()} SELECT (SELECT {end}(version) FROM ledger_event"
        " WHERE stream = name AND version BETWEEN low AND high),"
        f" (SELECT {column} FROM ledger_pack WHERE {_PACK_OVERLAPS}"
        f" ORDER BY first_version {order} LIMIT 1) FROM asked ORDER BY n",
        spans,
    )
    choose = min if end == "min" else max
    return [
        choose(
            [min(max(each, span.first), span.last) for each in row if each is not None],
            default=None,
        )
        for span, row in zip(spans, rows, strict=True)
    ]


def _for_each(spans: Sequence[Span], *sources: tuple[str, str, str]) -> list[Any]:
    """Runs each (columns, table, condition) for each span. Rows begin with the span's index."""
    if connection.vendor == "sqlite":
        form = "SELECT n, {} FROM asked CROSS JOIN {} WHERE {}"
        statement = " UNION ALL ".join([form.format(*source) for source in sources])
    else:
        # OFFSET keeps the planner from making this a join, for which it might scan the ledger.
        both = " UNION ALL ".join(["SELECT {} FROM {} WHERE {}".format(*each) for each in sources])
        statement = f"SELECT n, found.* FROM asked, LATERAL ({both} OFFSET 0) found"
    return _query(f"WITH {_asked()} {statement}", spans)


def _asked() -> str:
    """Makes a table of the statement's parameters, with a name and two numbers in each row."""
    if connection.vendor == "sqlite":
        items = [f"json_extract(value, '$[{index}]')" for index in range(3)]
        rows = f"SELECT key, {', '.join(items)} FROM json_each(%s)"
    else:
        # Arrays are used because the planner knows their length, which it cannot for JSON.
        rows = (
            "SELECT n - 1, name, low, high FROM unnest(%s::text[], %s::bigint[], %s::bigint[])"
            " WITH ORDINALITY AS given (name, low, high, n)"
        )
    return f"asked (n, name, low, high) AS ({rows})"


def _query(statement: str, asked: Sequence[tuple[str, int, int]]) -> list[Any]:
    if not asked:
        return []
    sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        columns = map(list, zip(*asked, strict=True))
        cursor.execute(statement, [encode(asked).decode()] if sqlite else list(columns))
        return list(cursor.fetchall())
