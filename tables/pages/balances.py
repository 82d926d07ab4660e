"""A player's balance before and after a round, or their stack if it was in a room."""

from collections.abc import Sequence

from ledger import store
from ledger.wallets.events import Payment
from ledger.wallets.stream import WalletStream, wallet_stream
from tables.blackjack.record import Step
from tables.blackjack.state import Table
from tables.streams.money import Paying


def before_and_after(steps: Sequence[Step], player: int) -> tuple[int, int] | None:
    """The balance before the first bet and after the last payment, or None without a bet."""
    if (ended := steps[-1].table).seating:
        return _stack_before_and_after(ended, player)
    paying = [s for s in steps if isinstance(s.event, Paying) and s.event.player == player]
    if not paying:
        return None
    first, last = _payment(paying[0], player), _payment(paying[-1], player)
    return first.balance + first.amount, last.balance


def _stack_before_and_after(ended: Table, player: int) -> tuple[int, int] | None:
    member = ended.seating.member(player) if ended.seating else None
    spots = [spot for spot in ended.spots if spot.player == player]
    if not (member and spots):
        return None
    net = 0 if ended.voided else sum([spot.net for spot in spots])
    return member.stack - net, member.stack


def _payment(step: Step, player: int) -> Payment:
    """Finds the wallet event that matches a table event. It is never dated before that event."""
    stream, table = wallet_stream(player), step.table
    for entry in store.read(stream, store.version_at(stream, step.at - 1) + 1):
        event = WalletStream.codec.decode(entry.type, entry.payload)
        if isinstance(event, Payment) and (event.table, event.event) == (table.id, table.version):
            return event
    raise LookupError(f"{stream} has no payment for event {table.version} of table {table.id}")
