"""Cuts the ledger at one moment, into parts that can be read separately and in parallel.

Events never change, so reading each stream up to its version at that moment gives a consistent
ledger however long it takes, with no transaction held open.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

from django.db import connection
from msgspec import Struct

from casino.proof import parallel
from casino.proof.checks.fold import WINDOW, StreamMark
from casino.proof.database.projections import HEADS, PROJECTIONS
from casino.proof.database.snapshot import one_snapshot
from casino.proof.scratch import Spool, spool
from ledger import store
from ledger.chain import Entry
from tables import models

MOST_STREAMS_IN_A_PART = 400
_BEFORE_ANY_VERSION = -(2**31)  # Reading from this version also finds forged rows numbered below 1.


class Cut(NamedTuple):
    """Where one stream is cut."""

    name: str
    version: int
    events: int  # The number of events to read.
    # The stream's version and head row as text. A later audit compares it, to see whether the
    # stream moved.
    stamp: str
    mark: StreamMark | None = None

    @property
    def span(self) -> store.Span:
        bookmark = self.mark.bookmark if self.mark else None
        first = bookmark.version + 1 if bookmark else _BEFORE_ANY_VERSION
        return store.Span(self.name, first, self.version)


class Part(Struct):
    """The streams named from `since` up to `until`: a long one, or short ones of one kind."""

    since: str = ""
    until: str | None = None
    cuts: dict[str, Cut] = {}
    events: int = 0

    def streams(self) -> Iterator[tuple[str, Iterable[Entry]]]:
        spans = [cut.span for cut in self.cuts.values()]
        found = [store.read(*spans[0])] if len(spans) == 1 else store.read_spans(spans)
        return zip(self.cuts, found, strict=True)


class Plan:
    def __init__(self, parts: Spool[Part]) -> None:
        self._parts = parts
        self.events = 0
        self.new_events = 0  # These are the events that no earlier audit has checked.
        self.commands: int | None = None  # The AcceptedCommand rows at the cut, if counted.

    def add(self, part: Part) -> None:
        self._parts.append(part)
        self.events += part.events
        for cut in part.cuts.values():
            self.new_events += max(cut.version - cut.mark.version, 0) if cut.mark else cut.events

    def process_count(self) -> int:
        # No other process could see what an open transaction has written.
        return 1 if connection.in_atomic_block else parallel.process_count(self.events)

    def __iter__(self) -> Iterator[Part]:
        return iter(self._parts)


def cut_ledger(*, with_projections: bool) -> AbstractContextManager[Plan]:
    """Plans the whole ledger. `with_projections` adds streams that only projected rows name."""
    sources = [f"SELECT stream, version, events, '', '', '' FROM ({store.SIZES_SQL}) sizes"]
    if with_projections:
        sources += [*head_sources(), *orphan_sources()]
    cuts = (Cut(*row[:4]) for row in listed(sources))
    return planned(cuts, count_commands=with_projections)


@contextmanager
def planned(cuts: Iterator[Cut], *, count_commands: bool) -> Iterator[Plan]:
    """Groups the cuts into parts, reading them all in one snapshot of the database.

    `cuts` must be a generator that has not started, or its query would run outside the snapshot.
    """
    with spool() as parts:
        plan = Plan(parts)
        with one_snapshot():
            for part in _parts(cuts):
                plan.add(part)
            if count_commands:
                plan.commands = models.AcceptedCommand.objects.count()
        yield plan


def head_sources() -> list[str]:
    return [
        f"SELECT {head.stream_sql}, 0, 0, {head.stamp_sql}, '', '' FROM {head.table}"
        for head in HEADS
    ]


def orphan_sources() -> list[str]:
    """Queries that find every stream with a projected row, even one with no events or head."""
    return [
        f"SELECT {each.stream_sql}, 0, 0, '', '', '' FROM {each.table} GROUP BY \"{each.owner}\""
        for each in PROJECTIONS
        if each.position or each.is_rewritten
    ]


def listed(sources: Sequence[str]) -> Iterator[tuple[str, int, int, str, str, str]]:
    """Each stream's name, version, events and stamp, then its stamp and digest in the mark.

    Each source is a query of these six columns, with a head row in place of the stamp. It gives 0
    or empty text for those that it does not know.
    """
    by_bytes = "BINARY" if connection.vendor == "sqlite" else '"C"'
    with connection.chunked_cursor() as cursor:
        cursor.execute(
            "WITH found (stream, version, events, head, stamp, digest) AS"
            f" ({' UNION ALL '.join(sources)}) SELECT stream COLLATE {by_bytes}, max(version),"
            " CAST(sum(events) AS BIGINT), max(head), max(stamp), max(digest)"
            " FROM found GROUP BY 1 ORDER BY 1"
        )
        while rows := cursor.fetchmany(store.PAGE):
            for stream, version, events, head, stamp, digest in rows:
                yield str(stream), version, events, f"{version} {head}", stamp, digest


def _parts(cuts: Iterable[Cut]) -> Iterator[Part]:
    part, kind = Part(), ""
    for cut in cuts:
        kind_before, kind = kind, cut.name.partition(":")[0]
        full = part.events + cut.events >= WINDOW or len(part.cuts) == MOST_STREAMS_IN_A_PART
        if part.cuts and (full or kind != kind_before):
            part.until = cut.name
            yield part
            part = Part(since=cut.name)
        part.cuts[cut.name] = cut
        part.events += cut.events
    yield part
