"""The chart of a player's chips over time, sampled so that its cost does not grow with play."""

from typing import NamedTuple

from casino.accounts.records import statement
from ledger import clock, store
from ledger.wallets.stream import wallet_stream
from tables.blackjack.rules import CHIP

POINTS = 160
SIZE = 1000  # The drawing's width and height. The page stretches it to fit.
_MOST_STEPS = 5


class BalanceChart(NamedTuple):
    path: str
    ticks: list[int]  # Evenly spaced amounts, from the top of the drawing to its bottom.
    first: tuple[int, int]  # A time and an amount.
    last: tuple[int, int]


def draw(player: int, start: int | None, end: int | None) -> BalanceChart | None:
    """Held chips count as the player's, or every bet would look like a loss."""
    stream = wallet_stream(player)
    first = max(1, store.version_at(stream, start or 0))
    span = store.version_at(stream, clock.NEVER if end is None else end - 1) - first
    if span < 1:
        return None
    versions = {first + span * step // (POINTS - 1) for step in range(POINTS)}
    lines = statement.at_versions(player, versions)
    if len(lines) < 2:
        return None
    amounts = [line.event.balance + line.event.held for line in lines]
    ticks = amount_ticks(min(amounts), max(amounts))
    top, bottom = ticks[0], ticks[-1]
    points = [
        f"{SIZE * index // (len(lines) - 1)} {SIZE * (top - amount) // (top - bottom)}"
        for index, amount in enumerate(amounts)
    ]
    began = max(lines[0].at, start or 0)
    return BalanceChart(
        "M" + "L".join(points), ticks, (began, amounts[0]), (lines[-1].at, amounts[-1])
    )


def amount_ticks(low: int, high: int) -> list[int]:
    """Round amounts for the axis, highest first, that enclose `low` and `high`."""
    steps = (digit * 10**power * CHIP for power in range(20) for digit in (1, 2, 5))
    step = next(step for step in steps if high // step - low // step < _MOST_STEPS)
    return [step * count for count in range(high // step + 1, low // step - 1, -1)]
