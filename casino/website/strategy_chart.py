"""A game's basic strategy, in the words and initials of the active language."""

from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from tables.blackjack.commands import Move
from tables.blackjack.odds import chart
from tables.blackjack.odds.strategy import Cell, Strategy
from tables.wording.names import MOVES

_MOVE_OF = {letter: move for move, letter in chart.LETTERS.items()}


class Advice(NamedTuple):
    move: Move
    code: str
    meaning: str


def _advice(cell: Cell) -> Advice:
    initials = pgettext("initials of hit, stand, double, split, surrender", "HSDPR")
    letters = dict(zip(chart.LETTERS, initials, strict=True))
    moves = [_MOVE_OF[letter] for letter in chart.code(cell).upper()]
    meaning = str(MOVES[moves[0]])
    if moves[1:]:
        sentence = _("%(move)s if allowed, or else %(other)s")
        meaning = sentence % {"move": meaning, "other": MOVES[moves[1]]}
    return Advice(moves[0], "".join(letters[move] for move in moves).capitalize(), meaning)


def laid_out(strategy: Strategy) -> dict[str, Any]:
    sections = chart.sections(strategy)
    cells = {cell for rows in sections.values() for row in rows for cell in row.cells}
    advice = {cell: _advice(cell) for cell in cells}
    titles = {"hard": _("Hard totals"), "soft": _("Soft totals"), "pairs": _("Pairs")}
    order = list(chart.LETTERS)
    return {
        "up_cards": [chart.card_label(points) for points in chart.UP_CARDS],
        "sections": {
            titles[name]: [(row.label, [advice[cell] for cell in row.cells]) for row in rows]
            for name, rows in sections.items()
        },
        "legend": sorted(set(advice.values()), key=lambda a: (order.index(a.move), a.code)),
        "insure": strategy.insure,
    }
