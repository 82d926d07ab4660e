"""Moves old events from rows into packs, in short transactions that may run beside play.

A stream's first and last events stay rows. The first event's primary key stops a writer from
starting the stream again if its head is lost, and the last is the one that play and the commit
notes look for.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import DatabaseError, IntegrityError, connection, transaction

from ledger import packs, store
from ledger.chain import Entry
from ledger.models import Pack

# A longer pack compresses little better, and every read of one event opens all of it.
EVENTS_IN_A_PACK = 256
_EVENTS_IN_A_STEP = 1000
_STREAMS_AT_ONCE = 500


@dataclass
class PackingReport:
    events: int = 0
    packs: int = 0
    bytes: int = 0
    faults: dict[str, str] = field(default_factory=dict)  # Why each stream was not packed.


class _Run(NamedTuple):
    packed: packs.Packed
    entries: list[Entry]


class _UnsoundError(Exception):
    """These events would not come out of a pack as they went in."""


class _OvertakenError(Exception):
    """Another process has packed the same events."""


def pack_up_to(
    moment: int,
    around_step: Callable[[], AbstractContextManager[object]] = nullcontext,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> PackingReport:
    """Packs every event that is dated `moment` or earlier. `around_step` wraps each transaction."""
    report, after = PackingReport(), ""
    while streams := _streams_after(after):
        spans = _unpacked(streams, moment)
        known = report.events + sum([span.last - span.first + 1 for span in spans])
        try:
            for step in _steps(spans, report.faults):
                with around_step():
                    _commit(step)
                report.events += sum([len(run.entries) for run in step])
                report.packs += len(step)
                report.bytes += sum([len(run.packed.data) for run in step])
                on_progress(report.events, known)
        except _OvertakenError:
            continue  # Another packer packed these streams first, so their spans are read again.
        after = streams[-1]
    if report.packs and connection.vendor == "postgresql" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            # This frees the rows' space for new ones. Shrinking the file would lock out play.
            cursor.execute("VACUUM (ANALYZE, TRUNCATE false) ledger_event, ledger_pack")
    return report


def _streams_after(name: str) -> list[str]:
    """The next streams' names. The query jumps through the index, and so reads no events."""
    following = "(SELECT min(stream) FROM ledger_event WHERE stream > {})"
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH RECURSIVE names (name) AS (SELECT {following.format('%s')} UNION ALL"
            f" SELECT {following.format('name')} FROM names WHERE name IS NOT NULL)"
            " SELECT name FROM names WHERE name IS NOT NULL LIMIT %s",
            [name, _STREAMS_AT_ONCE],
        )
        return [name for (name,) in cursor.fetchall() if isinstance(name, str)]


def _steps(spans: list[store.Span], faults: dict[str, str]) -> Iterator[list[_Run]]:
    """Groups packs into commits. They are compressed here, so that no transaction waits."""
    step: list[_Run] = []
    for span in spans:
        try:
            for run in _runs(span):
                step.append(run)
                if sum([len(each.entries) for each in step]) >= _EVENTS_IN_A_STEP:
                    yield step
                    step = []
        except _UnsoundError as error:
            faults[span.stream] = str(error)
    if step:
        yield step


def _unpacked(streams: list[str], moment: int) -> list[store.Span]:
    """The span of events to pack in each stream. A stream with none is left out."""
    marks = ", ".join(["(%s)"] * len(streams))
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH asked (name) AS (VALUES {marks}) SELECT name, 1 + coalesce((SELECT last_version"
            " FROM ledger_pack WHERE stream = name ORDER BY first_version DESC LIMIT 1), 1),"
            " (SELECT max(version) - 1 FROM ledger_event WHERE stream = name) FROM asked",
            streams,
        )
        spans = [store.Span(*row) for row in cursor.fetchall() if row[1] <= row[2]]
    old = store.versions_at([(span.stream, moment) for span in spans])
    return [
        span._replace(last=min(span.last, last))
        for span, last in zip(spans, old, strict=True)
        if span.first <= last
    ]


def _runs(span: store.Span) -> Iterator[_Run]:
    stream = span.stream
    for first in range(span.first, span.last + 1, EVENTS_IN_A_PACK):
        last = min(first + EVENTS_IN_A_PACK - 1, span.last)
        entries = list(store.read(stream, first - 1, last))
        unsound = _UnsoundError(f"Versions {first - 1} to {last} do not form a sound chain.")
        if [entry.version for entry in entries] != list(range(first - 1, last + 1)):
            raise unsound
        try:
            run = _Run(packs.pack(entries[0].hash, entries[1:]), entries[1:])
        except (TypeError, ValueError, OverflowError) as error:
            # SQLite lets a forged row hold anything in any column.
            raise unsound from error
        if entries[0].type == packs.DAMAGED or packs.unpack(run.packed, first, last) != run.entries:
            raise unsound
        yield run


def _commit(step: list[_Run]) -> None:
    """Deletes a pack's rows only after the stored pack has been read back and compared."""
    with transaction.atomic(), connection.cursor() as cursor:
        try:
            # Each pack starts where a committed one ends, so two that overlap have the same key.
            Pack.objects.bulk_create([Pack(**run.packed._asdict()) for run in step])
        except IntegrityError as error:
            raise _OvertakenError from error
        for packed, entries in step:
            stream, first, last = packed[:3]
            stored = Pack.objects.filter(stream=stream, first_version=first)
            read_back = packs.Packed(*stored.values_list(*packs.Packed._fields).get())
            if packs.unpack(read_back, first, last) != entries:
                raise DatabaseError(f"the pack of {stream} from version {first} read back altered")
            cursor.execute(
                "DELETE FROM ledger_event WHERE stream = %s AND version BETWEEN %s AND %s",
                [stream, first, last],
            )
