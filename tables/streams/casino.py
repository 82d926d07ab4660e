"""The casino's own stream: its dealing key, pauses and restores."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar, assert_never, get_args

from django.db import transaction
from msgspec import Struct
from msgspec.structs import astuple, replace

from ledger import sql, waiting
from ledger.codec import Codec
from ledger.stream import Stream
from tables import models

CASINO = "casino"


class Event(Struct):
    type: ClassVar[str]
    actor: int | None
    reason: str


class KeyInstalled(Event):
    type: ClassVar[str] = "key_installed"
    key: str  # The dealing key's fingerprint, never the key itself.


class CasinoPaused(Event):
    type: ClassVar[str] = "casino_paused"


class CasinoResumed(Event):
    type: ClassVar[str] = "casino_resumed"


class SiteRestored(Event):
    type: ClassVar[str] = "site_restored"
    # Each restore's number is higher than any before it. Release 0.1.0 wrote no numbers.
    number: int = 0


AnyEvent = KeyInstalled | CasinoPaused | CasinoResumed | SiteRestored


class CasinoState(Struct, frozen=True):
    paused: bool = False
    key: str = ""
    void_before: int = 0  # The time of the latest restore, if it had no number.
    # The latest restore's number. A round that opened under a lower one must be voided, because its
    # cards may be public.
    last_restore: int = 0


class CasinoStream(Stream[CasinoState, AnyEvent]):
    codec = Codec(get_args(AnyEvent))
    head_model = models.Casino

    @classmethod
    def blank(cls, writes: sql.Writes) -> "CasinoStream":
        return cls(CASINO, CasinoState(), writes)

    def evolve(self, event: AnyEvent, at: int) -> CasinoState:
        match event:
            case KeyInstalled():
                return replace(self.state, key=event.key)
            case SiteRestored() if event.number:
                return replace(self.state, void_before=0, last_restore=event.number)
            case SiteRestored():
                return replace(self.state, void_before=at, last_restore=1)
            case CasinoPaused():
                return replace(self.state, paused=True)
            case CasinoResumed():
                return replace(self.state, paused=False)
        assert_never(event)

    def project(self, event: Event) -> None:
        self.mark_notable(event.type)

    def head_values(self) -> sql.Values:
        return 1, *astuple(self.state)


def try_lock_casino() -> bool:
    """Takes the lock under which the casino and its games change, unless someone else has it."""
    _, busy = sql.load_heads("id", "tables_floor f WHERE id {keys}", [1], lock="f")
    return not busy


@contextmanager
def locked_casino() -> Iterator[CasinoStream]:
    """Locks the casino, and commits what is appended to its stream.

    Events of other streams that were given its `writes` are committed with them.
    """
    writes = sql.Writes()
    with transaction.atomic():
        casino = CasinoStream.blank(writes)
        waiting.until_free(CASINO, lambda: try_lock_casino() or None)
        if row := models.Casino.objects.first():
            state = CasinoState(row.paused, row.key, row.void_before, row.last_restore)
            casino = CasinoStream(CASINO, state, writes, row.version, bytes(row.hash), row.at)
        yield casino
        casino.save_head()
        writes.flush()
