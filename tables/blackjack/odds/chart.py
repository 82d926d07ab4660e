"""Lays a strategy out as the rows of a printed chart, for the terminal and the rules page."""

from typing import Literal, NamedTuple

from tables.blackjack.cards import ACE
from tables.blackjack.commands import Move
from tables.blackjack.odds.strategy import Cell, Strategy

UP_CARDS = (2, 3, 4, 5, 6, 7, 8, 9, 10, ACE)
LETTERS: dict[Move, str] = {"hit": "H", "stand": "S", "double": "D", "split": "P", "surrender": "R"}


class ChartRow(NamedTuple):
    label: str
    cells: list[Cell]  # One for each of `UP_CARDS`.


def card_label(points: int) -> str:
    return "A" if points == ACE else str(points)


def code(cell: Cell) -> str:
    """The letters of a move and its fall-back, such as Dh.

    A split shows no fall-back, because a pair that cannot be split is played as its total.
    """
    shown = cell[:1] if cell[0] == "split" else cell[:2]
    return "".join(LETTERS[move] for move in shown).capitalize()


def sections(strategy: Strategy) -> dict[Literal["hard", "soft", "pairs"], list[ChartRow]]:
    """Hard 4, hard 20 and soft 12 have no rows, because two cards make them only as a pair."""
    columns = [strategy.columns[up] for up in UP_CARDS]
    return {
        "hard": [ChartRow(str(total), [c.hard[total] for c in columns]) for total in range(5, 20)],
        "soft": [ChartRow(str(total), [c.soft[total] for c in columns]) for total in range(13, 21)],
        "pairs": [
            ChartRow(
                f"{card_label(points)},{card_label(points)}", [c.pairs[points] for c in columns]
            )
            for points in UP_CARDS
        ],
    }
