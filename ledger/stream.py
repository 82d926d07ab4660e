"""A stream in memory.

New events and stored ones update the projections through the same code, so a rebuild gives the same
rows as live play did.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar

from django.db.models import Max

from ledger.chain import GENESIS, Entry, link
from ledger.codec import Codec, F, encode
from ledger.models import Event, Head, NotableEvent
from ledger.sql import Values, Writes

S = TypeVar("S")
FeedItem: TypeAlias = tuple[str, Mapping[str, object]]  # Its type and its data.


class Stream(ABC, Generic[S, F]):
    codec: ClassVar[Codec[Any]]
    head_model: ClassVar[type[Head]]
    # The events that are copied into the journal, from which a restore applies them again.
    outlasts_restore: ClassVar[tuple[type[Any], ...]] = ()
    busy = False  # True if another transaction holds the stream's lock, so nothing may be appended.

    def __init__(
        self,
        name: str,
        state: S,
        writes: Writes,
        version: int = 0,
        hash: bytes = GENESIS,
        at: int = 0,
    ) -> None:
        self.name = name
        self.state = state
        self.writes = writes
        self.version = self._saved_version = version
        self.hash = hash
        self.at = at

    @classmethod
    @abstractmethod
    def blank(cls, key: Any, writes: Writes) -> Self:
        """The stream before its first event."""

    @classmethod
    @abstractmethod
    def load(cls, keys: Collection[Any], writes: Writes, *, lock: bool) -> dict[Any, Self]:
        """The streams with these keys. With `lock`, those locked by others are marked `busy`."""

    def decide(self, command: Any, now: int) -> Sequence[F]:
        """A command's events. It changes nothing, and raises RefusedError for a refusal."""
        raise NotImplementedError("A batch decides this stream's events, as it has the dealer.")

    def feed_item(self, event: F) -> FeedItem | None:
        """What the feed says of the event that was just appended, if anything."""
        return None

    @abstractmethod
    def evolve(self, event: F, at: int) -> S:
        """The state after an event."""

    @abstractmethod
    def project(self, event: F) -> None:
        """Adds the rows that follow from the event that was just folded."""

    @abstractmethod
    def head_values(self) -> Values:
        """The values of the head row's columns, other than its version, hash and time."""

    def mark_ahead(self, event: F, ahead: int) -> None:
        """Records in an event how far its date is ahead of the clock.

        Only streams that work out deadlines or waiting periods from their events need this.
        """

    def append(self, event: F, now: int, state: S | None = None) -> Entry:
        """Adds a new event. A caller that already has the resulting state may pass it in."""
        self.at = at = now if now > self.at else self.at
        if at != now:
            self.mark_ahead(event, at - now)
        self.version = version = self.version + 1
        name, kind, payload = self.name, event.type, encode(event)
        self.hash = hash = link(self.hash, name, version, kind, at, payload)
        # This is `Entry(...)` without a call into Python, which would take twice as long.
        entry = tuple.__new__(Entry, (name, version, kind, at, payload.decode(), hash))
        self.writes.rows[Event].append(entry)
        self.state = self.evolve(event, at) if state is None else state
        self.project(event)
        return entry

    def absorb(self, entry: Entry, event: F, state: S | None = None) -> None:
        """Updates the state and the projections from an event that is already in the ledger."""
        self.version, self.hash, self.at = entry.version, entry.hash, entry.at
        self.state = self.evolve(event, entry.at) if state is None else state
        self.project(event)

    def save_head(self) -> None:
        if self.version != self._saved_version:
            head = (self.version, self.hash, self.at, *self.head_values())
            self.writes.rows[self.head_model].append(head)
            self._saved_version = self.version

    def mark_notable(self, kind: str, player: int | None = None, amount: int = 0) -> None:
        self.writes.rows[NotableEvent].append(
            (self.name, self.version, kind, self.at, player, amount)
        )


def last_notable(stream: str, *types: str, **conditions: object) -> int:
    """The version of the latest notable event of these types, or 0. It serves as a revision."""
    # Asked for several types at once, SQLite would read back through the whole stream.
    of_each = [NotableEvent.objects.filter(stream=stream, type=t, **conditions) for t in types]
    return max(rows.aggregate(last=Max("version"))["last"] or 0 for rows in of_each)
