"""A game's basic strategy in the active language, and how a player has played each square."""

from collections import defaultdict
from functools import cache
from typing import Any, NamedTuple

from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import get_language, pgettext
from django.utils.translation import gettext as _

from tables.blackjack.commands import Move
from tables.blackjack.odds import chart
from tables.blackjack.odds.coach import INSURANCE, Square
from tables.blackjack.odds.edge import Odds
from tables.blackjack.odds.strategy import Cell, Strategy
from tables.coaching.report import PlayedChart, Score
from tables.wording.names import MOVES, count_text

_MOVE_OF = {letter: move for move, letter in chart.LETTERS.items()}


class Advice(NamedTuple):
    move: Move
    code: str
    meaning: str


@cache
def _advice(cell: Cell, language: str) -> Advice:
    """A cell's advice in the active language. `language` names it, only to key the cache."""
    initials = pgettext("initials of hit, stand, double, split, surrender", "HSDPR")
    letters = dict(zip(chart.LETTERS, initials, strict=True))
    moves = [_MOVE_OF[letter] for letter in chart.code(cell).upper()]
    meaning = str(MOVES[moves[0]])
    if moves[1:]:
        sentence = _("%(move)s if allowed, or else %(other)s")
        meaning = sentence % {"move": meaning, "other": MOVES[moves[1]]}
    return Advice(moves[0], "".join(letters[move] for move in moves).capitalize(), meaning)


def _titles() -> dict[str, str]:
    return {"hard": _("Hard totals"), "soft": _("Soft totals"), "pairs": _("Pairs")}


def laid_out(strategy: Strategy) -> dict[str, Any]:
    sections = chart.sections(strategy)
    cells = {cell for rows in sections.values() for row in rows for cell in row.cells}
    language = get_language()
    advice = {cell: _advice(cell, language) for cell in cells}
    titles = _titles()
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


class ShownIndex(NamedTuple):
    above: Advice
    at: str
    below: Advice
    meaning: str


def index_plays(odds: Odds) -> dict[str, Any]:
    """The rows of the chart in which the count changes a move, and the count to insure at."""
    titles, insurance = _titles(), None
    sections = defaultdict[str, dict[str, list[list[ShownIndex]]]](dict)
    for index in odds.indices:
        at = count_text(index.true_count)
        if index.hand == "insurance":
            insurance = at
            continue
        kind, row = index.hand.split()
        name, label = _row_of(Square("pairs", int(row), 0)) if kind == "pair" else (kind, row)
        cells = sections[titles[name]].setdefault(label, [[] for _up in chart.UP_CARDS])
        above, below = [_advice((move,), get_language()) for move in (index.move, index.otherwise)]
        names = {"move": above.meaning, "count": at, "other": below.meaning}
        meaning = _("%(move)s at %(count)s or above, or else %(other)s.") % names
        # A square's highest index goes on top, as the move for a higher count does.
        cells[chart.UP_CARDS.index(index.up)].insert(0, ShownIndex(above, at, below, meaning))
    rows = {title: list(section.items()) for title, section in sections.items()}
    return {"sections": rows, "insurance": insurance}


# These totals have no row of their own in the chart, so they are counted in another. Hard 4 and
# soft 12 are only ever pairs, and hard 20 is played as 19 is.
_SHOWN_IN = {
    ("hard", 4): ("pairs", "2,2"),
    ("soft", 12): ("pairs", "A,A"),
    ("hard", 20): ("hard", "19"),
}


def with_mistakes(played: PlayedChart) -> dict[str, Any]:
    scores = defaultdict[tuple[str, str], dict[int, Score]](dict)
    for square, score in played.squares.items():
        row = scores[_row_of(square)]
        row[square.up] = row.get(square.up, Score()).plus(score)
    plain = laid_out(played.strategy)
    sections = zip(chart.sections(played.strategy), plain["sections"].items(), strict=True)
    return plain | {
        "game": played.game,
        "insurance": played.squares.get(INSURANCE),
        "sections": {
            title: [
                (
                    "19+" if (name, label) == _SHOWN_IN["hard", 20] else label,
                    _row_of_cells(cells, scores.get((name, label), {})),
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


def _row_of_cells(cells: list[Advice], scores: dict[int, Score]) -> SafeString:
    """A chart has 330 cells, and a template would take most of the page's time to draw them."""
    drawn = [
        _marked(advice, scores[up]) if up in scores else _unmarked(advice.code)
        for up, advice in zip(chart.UP_CARDS, cells, strict=True)
    ]
    return SafeString("".join(drawn))


@cache
def _unmarked(code: str) -> SafeString:
    return format_html("<td>{}</td>", code)


def _marked(advice: Advice, score: Score) -> SafeString:
    counts = {"move": advice.meaning, "right": score.right, "all": score.decisions}
    return format_html(
        '<td class="{kind}" title="{meaning}"><span aria-hidden="true">{code}<b>{mark}</b></span>'
        '<span class="visually-hidden">{meaning}</span></td>',
        code=advice.code,
        kind="mostly" if score.wrong > score.right else "sometimes" if score.wrong else "never",
        mark=f"×{score.wrong}" if score.wrong else "✓",
        meaning=_("%(move)s. Played right: %(right)s of %(all)s") % counts,
    )
