"""How long a player has been playing without a rest, and what they have won or lost in that time.

It is worked out from their bets and rounds, so signing out or changing device does not reset it.
"""

from typing import NamedTuple

from django.db.models import Sum

from ledger import clock, store
from ledger.wallets.events import StakeHeld
from ledger.wallets.stream import wallet_stream
from tables.models import Total
from tables.streams.table import QUARTER_HOUR

REST = 2 * QUARTER_HOUR  # Two whole quarter-hours without a round end a sitting.
LONGEST = 48 * clock.HOUR


class Sitting(NamedTuple):
    seconds: int | None  # Since the first bet after the last rest; None if there is no such bet.
    net: int


def current(player: int, now: int) -> Sitting:
    totals = Total.objects.filter(player_id=player, quarter__gte=now - LONGEST)
    quarters = totals.values_list("quarter").annotate(Sum("net")).order_by("-quarter")
    earliest, net = now - now % QUARTER_HOUR, 0
    for quarter, quarter_net in quarters:
        if earliest - quarter > REST:
            break
        earliest, net = quarter, net + quarter_net
    # No round ended in the rest before `earliest`, so a bet placed then is this sitting's first.
    stream = wallet_stream(player)
    since = store.read(stream, store.version_at(stream, earliest - REST) + 1)
    began = next((entry.at for entry in since if entry.type == StakeHeld.type), None)
    return Sitting(None if began is None else max(0, now - began) // clock.SECOND, net)
