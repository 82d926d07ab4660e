"""A game's basic strategy in the active language, and how a player has played each square."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from tables.blackjack.commands import Move
from tables.blackjack.odds import chart
from tables.blackjack.odds.coach import INSURANCE, Square
from tables.blackjack.odds.strategy import Cell, Strategy
from tables.coaching.report import PlayedChart, Score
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


# These totals have no row of their own in the chart, so they are counted in another. Hard 4 and
# soft 12 are only ever pairs, and hard 20 is played as 19 is.
_SHOWN_IN = {
    ("hard", 4): ("pairs", "2,2"),
    ("soft", 12): ("pairs", "A,A"),
    ("hard", 20): ("hard", "19"),
}


def with_mistakes(played: PlayedChart) -> dict[str, Any]:
    scores = defaultdict[tuple[str, str, int], Score](Score)
    for square, score in played.squares.items():
        place = (*_row_of(square), square.up)
        scores[place] = scores[place].plus(score)
    plain = laid_out(played.strategy)
    sections = zip(chart.sections(played.strategy), plain["sections"].items(), strict=True)
    return plain | {
        "game": played.game,
        "insurance": played.squares.get(INSURANCE),
        "sections": {
            title: [
                (
                    "19+" if (name, label) == _SHOWN_IN["hard", 20] else label,
                    [
                        _marked(advice, scores[name, label, up])
                        for up, advice in zip(chart.UP_CARDS, cells, strict=True)
                    ],
                )
                for label, cells in rows
            ]
            for name, (title, rows) in sections
        },
    }


def _row_of(square: Square) -> tuple[str, str]:
    if square.section == "pairs":
        return "pairs", ",".join([chart.card_label(square.row)] * 2)
    return _SHOWN_IN.get((square.section, square.row), (square.section, str(square.row)))


def _marked(advice: Advice, score: Score) -> dict[str, str]:
    if not score.decisions:
        return {"code": advice.code}
    counts = {"move": advice.meaning, "right": score.right, "all": score.decisions}
    return {
        "code": advice.code,
        "kind": "mostly" if score.wrong > score.right else "sometimes" if score.wrong else "never",
        "mark": f"×{score.wrong}" if score.wrong else "✓",
        "meaning": _("%(move)s. Played right: %(right)s of %(all)s") % counts,
    }
