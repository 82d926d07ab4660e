"""Running sums of settled rounds: all that judging a return needs to keep."""

from collections.abc import Sequence
from operator import add

from msgspec import Struct
from msgspec.structs import astuple

from tables.blackjack.rules import CHIP


class Tally(Struct, frozen=True):
    """Every field adds up, in any order. Squares are in chips, so that they fit 64 bits."""

    rounds: int = 0
    bet: int = 0  # Initial bets, in cents.
    net: int = 0  # The players' net, in cents.
    spot_squares: int = 0  # Each spot's initial bet, squared.
    round_squares: int = 0  # Each round's initial bets together, squared.
    net_squares: int = 0  # Each round's net, squared.

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(add, astuple(self), astuple(other)))


def tally_round(bets: Sequence[int], net: int) -> Tally:
    """Of one round's initial bets, spot by spot, and their net: a whole table's or one player's."""
    bet = sum(bets)
    return Tally(1, bet, net, sum(map(_squared, bets)), _squared(bet), _squared(net))


def _squared(cents: int) -> int:
    # Rounded up: too wide a band raises no false alarm.
    return -(-(cents**2) // CHIP**2)
