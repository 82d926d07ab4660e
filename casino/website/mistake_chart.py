"""A game's chart, with each square marked by how the player has played it."""

from collections import defaultdict
from typing import Any

from django.utils.translation import gettext as _

from casino.website import strategy_chart
from tables.blackjack.odds import chart
from tables.blackjack.odds.coach import INSURANCE, Square
from tables.coaching.report import PlayedChart, Score

# These totals have no row. Hard 4 and soft 12 are only ever pairs.
_SHOWN_IN = {
    ("hard", 4): ("pairs", "2,2"),
    ("soft", 12): ("pairs", "A,A"),
    ("hard", 20): ("hard", "19"),
}


def laid_out(played: PlayedChart) -> dict[str, Any]:
    scores = defaultdict[tuple[str, str, int], Score](Score)
    for square, score in played.squares.items():
        place = (*_row_of(square), square.up)
        scores[place] = scores[place].plus(score)
    plain = strategy_chart.laid_out(played.strategy)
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


def _marked(advice: strategy_chart.Advice, score: Score) -> dict[str, str]:
    if not score.decisions:
        return {"code": advice.code}
    counts = {"move": advice.meaning, "right": score.right, "all": score.decisions}
    return {
        "code": advice.code,
        "kind": "mostly" if score.wrong > score.right else "sometimes" if score.wrong else "never",
        "mark": f"×{score.wrong}" if score.wrong else "✓",
        "meaning": _("%(move)s. Played right: %(right)s of %(all)s") % counts,
    }
