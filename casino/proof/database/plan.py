"""Cuts the ledger at one moment, into parts that can be read separately and in parallel.

Events never change, so reading each stream up to its version at that moment gives a consistent
ledger however long it takes, with no transaction held open.
"""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO

from django.db import connection
from msgspec import Struct

from casino.proof import parallel
from casino.proof.checks.fold import WINDOW
from casino.proof.database.projections import PROJECTIONS
from ledger import sql, store
from ledger.chain import Entry

MOST_STREAMS_IN_A_PART = 400
_BEFORE_ANY_VERSION = -(2**31)  # Reading from here finds a forged row with any version.


class Part(Struct):
    """One long stream, or some short ones of one kind: all those from `since` up to `until`."""

    since: str = ""
    until: str | None = None
    heads: dict[str, int] = {}
    events: int = 0

    def streams(self) -> Iterator[tuple[str, Iterable[Entry]]]:
        if len(self.heads) == 1:
            [(name, last)] = self.heads.items()
            yield name, store.read(name, _BEFORE_ANY_VERSION, last)
            return
        found = defaultdict(list)
        for row in sql.select(
            "SELECT stream, version, type, at, payload, hash FROM ledger_event WHERE stream {keys}"
            f" AND version <= {max(self.heads.values(), default=0):d} ORDER BY stream, version",
            list(self.heads),
        ):
            if row[1] <= self.heads[row[0]]:
                found[row[0]].append(Entry._make(row))
        for name in self.heads:
            yield name, found[name]


class Plan:
    """The ledger's parts. They are kept in a temporary file, as streams may number millions."""

    def __init__(self, spool: IO[bytes], parts: Iterable[Part]) -> None:
        self._spool, self._count, self.events = spool, 0, 0
        for part in parts:
            pickle.dump(part, spool)
            self._count += 1
            self.events += part.events

    def process_count(self) -> int:
        # No other process could see what an open transaction has written.
        return 1 if connection.in_atomic_block else parallel.process_count(self.events)

    def __iter__(self) -> Iterator[Part]:
        self._spool.seek(0)
        for _ in range(self._count):
            yield pickle.load(self._spool)


@contextmanager
def cut_ledger(*, with_projections: bool) -> Iterator[Plan]:
    """`with_projections` adds, as empty streams, those that only a projection's rows name."""
    with TemporaryFile() as spool:
        yield Plan(spool, _parts(_streams(with_projections)))


def _streams(with_projections: bool) -> Iterator[tuple[str, int, int]]:
    sources = [
        "SELECT stream, max(CAST(version AS BIGINT)) AS version, count(*) AS events"
        " FROM ledger_event GROUP BY stream"
    ]
    for projection in PROJECTIONS if with_projections else ():
        if projection.is_head or projection.position:
            grouping = f' GROUP BY "{projection.owner}"' if projection.owner else ""
            sources.append(
                f"SELECT {projection.stream_sql}, 0, 0 FROM {projection.table}{grouping}"
            )
    by_bytes = "BINARY" if connection.vendor == "sqlite" else '"C"'
    # A single statement sees a single snapshot.
    with connection.chunked_cursor() as cursor:
        cursor.execute(
            f"SELECT stream, max(version), max(events) FROM ({' UNION ALL '.join(sources)}) found"
            f" GROUP BY stream ORDER BY stream COLLATE {by_bytes}"
        )
        while rows := cursor.fetchmany(store.PAGE):
            for stream, version, events in rows:
                yield str(stream), version, events


def _parts(streams: Iterable[tuple[str, int, int]]) -> Iterator[Part]:
    part, kind = Part(), ""
    for name, version, events in streams:
        kind_before, kind = kind, name.partition(":")[0]
        full = part.events + events >= WINDOW or len(part.heads) == MOST_STREAMS_IN_A_PART
        if part.heads and (full or kind != kind_before):
            part.until = name
            yield part
            part = Part(since=name)
        part.heads[name] = version
        part.events += events
    yield part
