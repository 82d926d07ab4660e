"""A strategy laid out as charts are printed, for the terminal and for pages alike."""

from typing import Literal, NamedTuple

from tables.blackjack.cards import ACE
from tables.blackjack.commands import Move
from tables.blackjack.odds.strategy import Cell, Strategy

UP_CARDS = (2, 3, 4, 5, 6, 7, 8, 9, 10, ACE)
LETTERS: dict[Move, str] = {"hit": "H", "stand": "S", "double": "D", "split": "P", "surrender": "R"}


class Row(NamedTuple):
    label: str
    cells: list[Cell]  # One for each of `UP_CARDS`.


def card_label(points: int) -> str:
    return "A" if points == ACE else str(points)


def code(cell: Cell) -> str:
    """The move and its fall-back, as in Dh. A split's fall-backs are left to the totals' rows."""
    shown = cell[:1] if cell[0] == "split" else cell[:2]
    return "".join(LETTERS[move] for move in shown).capitalize()


def sections(strategy: Strategy) -> dict[Literal["hard", "soft", "pairs"], list[Row]]:
    """Hard 4, hard 20 and soft 12 are left out: as dealt, they are pairs."""
    columns = [strategy.columns[up] for up in UP_CARDS]
    return {
        "hard": [Row(str(total), [c.hard[total] for c in columns]) for total in range(5, 20)],
        "soft": [Row(str(total), [c.soft[total] for c in columns]) for total in range(13, 21)],
        "pairs": [
            Row(f"{card_label(points)},{card_label(points)}", [c.pairs[points] for c in columns])
            for points in UP_CARDS
        ],
    }
