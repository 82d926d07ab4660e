"""A wallet as it stood in the past, found without reading its whole stream."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from ledger import clock, store
from ledger.models import NotableEvent
from ledger.wallets import events as e
from ledger.wallets.state import WalletState, evolve
from ledger.wallets.stream import WalletStream, wallet_stream

# Daily limits count over one date, which a change of time zone can stretch to this long.
_LONGEST_DAY = 51 * clock.HOUR


class PastState(NamedTuple):
    event: e.AnyEvent
    now: int  # What the clock read, which can be earlier than the event's date.
    state: WalletState  # The wallet after the event.


def states_since(player: int, moment: int) -> Iterator[PastState]:
    """The wallet after each event, from `moment` or earlier to the latest.

    The chips, limits, break and suspension are exact. The day's sums are exact only if the wallet
    has had a limit, since nothing else depends on them.
    """
    stream = wallet_stream(player)
    kinds = _protections(stream)
    if e.LimitSet.type in kinds.values():
        moment -= _LONGEST_DAY
    lead = store.read_from_last(stream, e.MOVEMENT_TYPES, store.version_at(stream, moment - 1))
    state, first = WalletState(player), 1
    if lead:
        moved, first = WalletStream.codec.decode(lead[0].type, lead[0].payload), lead[0].version + 1
        if isinstance(moved, e.Movement):
            state = replace(state, balance=moved.balance, held=moved.held)
    earlier = [store.read(stream, version, version) for version in kinds if version < first]
    for entry in chain(*earlier, store.read(stream, first)):
        event = WalletStream.codec.decode(entry.type, entry.payload)
        state = evolve(state, event, entry.at)
        if entry.version >= first:
            yield PastState(event, entry.at - (event.ahead or 0), state)


def protected_states(player: int) -> Iterator[PastState]:
    """The wallet after each protection event, such as a limit. The states leave out its chips."""
    stream, state = wallet_stream(player), WalletState(player)
    for version in _protections(stream):
        for entry in store.read(stream, version, version):
            event = WalletStream.codec.decode(entry.type, entry.payload)
            state = evolve(state, event, entry.at)
            yield PastState(event, entry.at - (event.ahead or 0), state)


def _protections(stream: str) -> dict[int, str]:
    """The type of each protection event, by its version and in order."""
    rows = NotableEvent.objects.filter(stream=stream, type__in=e.PROTECTION_TYPES)
    return dict(rows.order_by("version").values_list("version", "type"))
