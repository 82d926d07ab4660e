"""Data and options for the charts that Unfold draws with Chart.js."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from casino.console.queries.totals import Figures
from casino.serving.downloads import in_chips
from ledger import clock
from ledger.codec import encode
from tables.blackjack.odds.alarm import Assessment

_INK = "#7b8494"  # This grey is legible on both the light theme and the dark one.
_BAND = "rgba(61, 181, 131, 0.2)"
_PERCENT = {
    "beginAtZero": False,
    "title": {"display": True, "text": "% of first bets", "color": _INK},
}


class ChartConfig(NamedTuple):
    data: str
    options: str


def _chart(labels: list[str], datasets: list[dict[str, Any]], **y_axis: Any) -> ChartConfig:
    options = {
        "animation": False,
        "maintainAspectRatio": False,
        "locale": "en",
        "interaction": {"mode": "index", "intersect": False},
        "plugins": {
            "legend": {
                "align": "end",
                "labels": {"color": _INK, "boxWidth": 10, "boxHeight": 10},
            }
        },
        "scales": {
            "x": {"grid": {"display": False}, "ticks": {"color": _INK, "maxRotation": 0}},
            "y": {"border": {"display": False}, "ticks": {"color": _INK, "maxTicksLimit": 6}}
            | y_axis,
        },
    }
    data = {"labels": labels, "datasets": datasets}
    return ChartConfig(encode(data).decode(), encode(options).decode())


def by_day(days: Mapping[date, Figures]) -> ChartConfig:
    def bars(label: str, figure: str, colour: str) -> dict[str, Any]:
        amounts = [in_chips(getattr(figures, figure)) for figures in days.values()]
        return {"label": label, "data": amounts, "backgroundColor": colour, "borderRadius": 2}

    return _chart(
        list(map(_day, days)),
        [
            bars("Stakes", "staked", "var(--color-primary-600)"),
            bars("Wins", "wins", "var(--color-primary-300)"),
            bars("Gaming revenue", "revenue", "var(--brass)"),
        ],
    )


def _marks(label: str, values: list[float], colour: str, **style: Any) -> dict[str, Any]:
    rounded = [round(value, 2) for value in values]
    colours = {"borderColor": colour, "backgroundColor": colour}
    return {"type": "line", "label": label, "data": rounded, **colours, **style}


def returns_side_by_side(verdicts: Mapping[str, Assessment]) -> ChartConfig:
    each = list(verdicts.values())
    actual, theory = [v.actual_percent for v in each], [v.theoretical_percent for v in each]
    dash = {"pointStyle": "line", "pointRadius": 32, "pointHoverRadius": 32, "borderWidth": 2}
    band = {
        "label": "What chance allows",
        "data": [[round(v.low_percent, 2), round(v.high_percent, 2)] for v in each],
        "backgroundColor": _BAND,
        "maxBarThickness": 64,
    }
    return _chart(
        list(verdicts),
        [
            _marks("Actual", actual, "var(--brass)", showLine=False, pointRadius=6),
            _marks("Theory", theory, "var(--color-primary-500)", showLine=False, **dash),
            band,
        ],
        **_PERCENT,
    )


def return_by_day(days: Sequence[tuple[int, Assessment]]) -> ChartConfig:
    """The return since the rules were set, as it stood after each of these UTC days."""
    each, plain = [verdict for _, verdict in days], {"pointRadius": 0}
    return _chart(
        [_day(clock.to_datetime(at)) for at, _ in days],
        [
            _marks("Actual", [v.actual_percent for v in each], "var(--brass)", pointRadius=2),
            _marks(
                "Theory", [v.theoretical_percent for v in each], "var(--color-primary-500)", **plain
            ),
            _marks("Most by chance", [v.high_percent for v in each], _BAND, fill="+1", **plain),
            _marks("Least by chance", [v.low_percent for v in each], _BAND, **plain),
        ],
        **_PERCENT,
    )


def _day(day: date) -> str:
    return f"{day.day} {day:%b}"
