"""What a unit of work does between its start and its commit: lock streams, decide and append.

`tables.writing.unit.unit_of_work` opens one, and is the only way for an event to be written.
"""

from collections.abc import Collection
from functools import cached_property
from typing import Any, TypeVar

from ledger import clock, feed, sql, waiting
from ledger.chain import Entry
from ledger.journal import Line, line_for
from ledger.models import Event, FeedReader
from ledger.prepared import Query, prepared
from ledger.refusals import Refusal, RefusedError
from ledger.stream import Stream

T = TypeVar("T", bound=Stream[Any, Any])

OVERTAKEN = Refusal(
    "stale", "That is not the latest revision, so nothing was done. Read it again, and then decide."
)


@prepared
def _any_feed_reader() -> Query:
    return FeedReader.objects.values_list("name")[:1]


class Work:
    def __init__(self, *, waits: bool) -> None:
        self.waits = waits
        # Each queue takes an advisory lock, and PostgreSQL holds only some thousands of those. A
        # unit that may lock more streams than that turns this off.
        self.queues = True
        self.writes = sql.Writes()
        self.is_stale = False
        # Once the unit has committed, its last entry and its journal lines are saved outside the
        # database.
        self.last_entry: Entry | None = None
        self.journal_lines: list[Line] = []
        # A batch has read this already, and sets it to save a query.
        self.last_restore: int | None = None
        self._streams: list[Stream[Any, Any]] = []

    @cached_property
    def feed_has_readers(self) -> bool:
        return bool(_any_feed_reader())

    def take(self, kind: type[T], keys: Collection[Any]) -> dict[Any, T]:
        """Locks streams without waiting. One that another transaction holds is marked `busy`."""
        streams = kind.load(keys, self.writes, lock=True)
        self._streams += streams.values()
        return streams

    def begin(self, kind: type[T], key: Any) -> T:
        """Starts a new stream. If it already exists, the ledger's primary key fails the commit."""
        self._streams.append(stream := kind.blank(key, self.writes))
        return stream

    def lock(self, kind: type[T], key: Any) -> T:
        """Locks a stream, which need not exist yet, after the units that asked for it earlier.

        To avoid deadlock, lock in this order: a room, the casino, a game, a table, a wallet.
        Raises RowBusyError if the stream stays locked.
        """
        blank = self.begin(kind, key)

        def attempt() -> T | None:
            stream = self.take(kind, [key]).get(key, blank)
            return None if stream.busy else stream

        if self.waits and self.queues:
            return waiting.in_turn(blank.name, attempt)
        return waiting.until_free(blank.name, attempt, wait=self.waits)

    def expect(self, seen: int | None, revision: int) -> None:
        """Refuses the unit as stale unless `seen` is None or `revision`. Read that under the lock.

        The refusal waits until the unit ends. A repeated change is always stale, and the wait lets
        it be refused as `already` instead, which callers take for a success.
        """
        self.is_stale |= seen not in (None, revision)

    def run(self, stream: Stream[Any, Any], command: Any) -> list[tuple[Any, Any]]:
        """Decides a command and appends its events. Returns each one with the state after it."""
        now, happened = clock.now(), []
        for event in stream.decide(command, now):
            entry = self.append(stream, event, now)
            if isinstance(event, stream.outlasts_restore):
                self.journal_lines.append(line_for(entry))
            happened.append((event, stream.state))
        return happened

    def append(self, stream: Stream[Any, Any], event: Any, now: int, state: Any = None) -> Entry:
        """Appends an event that is already decided, with its item for the feed."""
        entry = stream.append(event, now, state)
        if self.feed_has_readers and (item := stream.feed_item(event)):
            feed.add_item(self.writes, item[0], entry.at, item[1])
        return entry

    def flush(self) -> None:
        if self.is_stale:
            raise RefusedError(OVERTAKEN)
        for stream in self._streams:
            stream.save_head()
        if events := self.writes.rows.get(Event):
            self.last_entry = Entry._make(events[-1])
        self.writes.flush(with_events=True)
