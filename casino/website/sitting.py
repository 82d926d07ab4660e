"""How long a player has been playing without a rest, and what they have won or lost in that time.

It is worked out from their rounds, so signing out or changing device does not reset it.
"""

from typing import NamedTuple

from django.db.models import Min, Sum

from ledger import clock
from tables.models import Seat, Total
from tables.streams.table import QUARTER_HOUR

REST = 2 * QUARTER_HOUR  # Two whole quarter-hours without a round end a sitting.
LONGEST = 48 * clock.HOUR


class Sitting(NamedTuple):
    seconds: int | None  # None when there has been no round since the last rest.
    net: int


def current(player: int, now: int) -> Sitting:
    totals = Total.objects.filter(player_id=player, quarter__gte=now - LONGEST)
    quarters = totals.values_list("quarter").annotate(Sum("net")).order_by("-quarter")
    earliest, net = now - now % QUARTER_HOUR, 0
    for quarter, quarter_net in quarters:
        if earliest - quarter > REST:
            break
        earliest, net = quarter, net + quarter_net
    seats = Seat.objects.filter(player_id=player, ended_at__gte=earliest)
    began = seats.aggregate(began=Min("ended_at"))["began"]
    return Sitting(None if began is None else max(0, now - began) // clock.SECOND, net)
