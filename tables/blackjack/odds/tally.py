"""The running sums over settled rounds that the return alarm needs."""

from collections.abc import Sequence
from operator import add

from msgspec import Struct
from msgspec.structs import astuple

from tables.blackjack.rules import CHIP


class Tally(Struct, frozen=True):
    """Tallies can be added in any order. Squares are in chips, so that they fit in 64 bits."""

    rounds: int = 0
    bet: int = 0  # Initial bets, in cents.
    net: int = 0  # The players' net, in cents.
    spot_squares: int = 0  # Each spot's initial bet, squared.
    round_squares: int = 0  # Each round's initial bets together, squared.
    net_squares: int = 0  # Each round's net, squared.

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(add, astuple(self), astuple(other)))


def tally_round(bets: Sequence[int], net: int) -> Tally:
    """One round's tally, for a table or a player, from each spot's initial bet and the net."""
    bet = sum(bets)
    return Tally(1, bet, net, sum(map(_squared, bets)), _squared(bet), _squared(net))


def _squared(cents: int) -> int:
    # Rounding up can only widen the alarm's band, so it cannot cause a false alarm.
    return -(-(cents**2) // CHIP**2)
