"""What a player could stake at each moment of their ended rounds, as the ledger tells it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from ledger.wallets.events import Payment
from ledger.wallets.past import PastState, protected_states, states_since
from ledger.wallets.state import WalletState
from tables.blackjack.legality import Funds
from tables.blackjack.record import Step
from tables.streams import money


class PastFunds:
    """Reads the wallet's events once for all the rounds, from the first bet to the last payment."""

    def __init__(self, player: int, rounds: Sequence[Sequence[Step]]) -> None:
        paying = [
            step
            for steps in rounds
            if not steps[0].table.seating
            for step in steps
            if isinstance(step.event, money.Paying) and step.event.player == player
        ]
        # After the clock was set back, release 0.1.0 could date a payment before its table's event.
        if paying and not self._read(player, min(map(_clock_at, paying)), paying):
            self._read(player, 0, paying)
        self._player = player
        in_rooms = [steps for steps in rounds if steps[0].table.seating]
        self._protected = list(protected_states(player)) if in_rooms else []
        self._room_tables = {
            (step.table.id, step.table.version): step.table for steps in in_rooms for step in steps
        }

    def _read(self, player: int, since: int, paying: Sequence[Step]) -> bool:
        """Returns whether every payment was found."""
        awaited = {(step.table.id, step.table.version) for step in paying}
        self._past: list[PastState] = []
        # For each table: the version of each event that paid, and that payment's place in `_past`.
        self._payments = defaultdict[str, list[tuple[int, int]]](list)
        for past in states_since(player, since):
            if isinstance(event := past.event, Payment):
                self._payments[event.table].append((event.event, len(self._past)))
                awaited.discard((event.table, event.event))
            self._past.append(past)
            if not awaited:
                return True
        return False

    def before(self, move: Step) -> Funds:
        if move.table.seating:
            return self._in_room(move)
        # A move comes between two payments at its own table, since a bet precedes it and a payout
        # follows. Only the time can place it among other events, such as a bet at another table.
        payments, now = self._payments[move.table.id], _clock_at(move)
        following = bisect_left(payments, (move.table.version, 0))
        latest, end = payments[following - 1][1], payments[following][1]
        while latest + 1 < end and self._past[latest + 1].now <= now:
            latest += 1
        return money.funds(self._past[latest].state, now)

    def _in_room(self, move: Step) -> Funds:
        table, now = self._room_tables[move.table.id, move.table.version - 1], _clock_at(move)
        states = [past.state for past in self._protected if past.now <= now]
        return money.funds_at(table, states[-1] if states else WalletState(self._player), now)


def _clock_at(step: Step) -> int:
    return step.at - step.event.ahead
