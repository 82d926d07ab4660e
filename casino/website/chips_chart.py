"""The podium's chart, which has a line for each player's chips by round."""

from collections.abc import Mapping
from typing import NamedTuple

from casino.website.balance_chart import SIZE, amount_ticks

_MOST_STEPS = 10


class ChipsChart(NamedTuple):
    paths: dict[int, str]  # By player.
    ticks: list[int]  # Evenly spaced amounts, from the top of the drawing to its bottom.
    # The rounds that the axis names and the table of figures lists, each with how far across the
    # drawing it is, in percent. Round 0 is the start.
    rounds: dict[int, int]


def draw(chips: Mapping[int, Mapping[int, int]]) -> ChipsChart | None:
    """`chips` has each player's chips by round. There is no chart until a round was played."""
    if not chips:
        return None
    rounds = {round for line in chips.values() for round in line}
    amounts = [amount for line in chips.values() for amount in line.values()]
    first, last, ticks = min(rounds), max(rounds), amount_ticks(min(amounts), max(amounts))
    top, bottom = ticks[0], ticks[-1]
    paths = {
        player: "M" + "L".join(
            f"{SIZE * (round - first) // (last - first)} {SIZE * (top - amount) // (top - bottom)}"
            for round, amount in line.items()
        )
        for player, line in chips.items()
    }  # fmt: skip
    # Counting back from the end keeps the last round among those that are named.
    step = -(-(last - first) // _MOST_STEPS)
    named = [first, *reversed(range(last, first + step - 1, -step))]
    return ChipsChart(
        paths, ticks, {each: 100 * (each - first) // (last - first) for each in named}
    )
