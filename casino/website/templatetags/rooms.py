"""A player's rooms, and the podium of one that has ended."""

from collections.abc import Mapping
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple

from django import template
from django.utils.translation import gettext_lazy as _

from casino.website.rooms import page
from casino.website.rooms.titles import room_title
from casino.website.views.history import SIZE, amount_ticks
from ledger import clock
from tables.coaching import room_results
from tables.coaching.report import Score
from tables.wording.names import shown_name

LATEST_ROOMS = 3

register = template.Library()
register.simple_tag(room_title)


@register.simple_tag
def site_time() -> int:
    return clock.now()


@register.inclusion_tag("rooms/start.html")
def start_time(at: int | str, ending: str | None = None) -> dict[str, Any]:
    """A tournament's time, from its state or its view, with a countdown unless it has ended."""
    if isinstance(at, str):
        at = clock.from_datetime(datetime.fromisoformat(at))
    return {"at": at, "datetime": clock.iso(at), "counts": not ending}


@register.inclusion_tag("rooms/your_open_rooms.html")
def open_rooms(player: int | None) -> dict[str, Any]:
    return {"places": player and page.open_rooms(player)}


@register.inclusion_tag("rooms/latest.html")
def latest_rooms(player: int) -> dict[str, Any]:
    return {"page": page.ended_rooms(player, LATEST_ROOMS)}


_MOST_STEPS = 10


class ChipsChart(NamedTuple):
    paths: dict[int, str]  # By player.
    ticks: list[int]  # Evenly spaced amounts, from the top of the drawing to its bottom.
    # The rounds that the axis names and the table of figures lists, each with how far across the
    # drawing it is, in percent. Round 0 is the start.
    rounds: dict[int, int]


def chips_chart(chips: Mapping[int, Mapping[int, int]]) -> ChipsChart | None:
    """Draws each player's chips by round, or returns None if no round has been played."""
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


STEPS = 3
MOST_NAMES_ON_A_STEP = 4
# More colours than this cannot be told apart, so the other players' lines are grey.
COLOURS = 6
ENDINGS = {
    "last_round": _("The tournament is over"),
    "one_left": _("Nobody else is left in"),
    "only_bots": _("Only bots are left in"),
    "host": _("Closed by the host"),
    "operator": _("Closed by the casino"),
    "idle": _("Closed, since nobody was playing"),
    "empty": _("Closed, since everyone had left"),
    "retired": _("Closed, since its game was withdrawn"),
    "too_few": _("Not played, since too few players came"),
    "missed": _("Not played, since the site was down at the time"),
    "casino_paused": _("Not played, since the casino was paused at the time"),
    "restored": _("No result, since the site was restored from an earlier backup"),
    "rules_changed": _("Not played, since its game’s rules had changed"),
}


@register.filter
def ending(why: str) -> str:
    return str(ENDINGS[why])


class Finisher(NamedTuple):
    standing: dict[str, Any]
    name: str
    colour: int | None  # The colours are numbered from 1.
    path: str | None
    figures: list[int | None]  # Their chips at each round that the chart names, if they played it.
    biggest_win: room_results.Win | None
    score: Score | None

    @property
    def has_gone(self) -> bool:
        return bool(self.standing["left"] or self.standing["removed"])


class PodiumStep(NamedTuple):
    place: int
    named: list[Finisher]
    others: int  # How many more share the place.


class Podium(NamedTuple):
    ending: str
    steps: list[PodiumStep]
    finishers: list[Finisher]
    chart: ChipsChart | None
    recent_rounds: int | None  # How far back the chart and the accuracy look, unless to the start.

    @property
    def has_grey_lines(self) -> bool:
        return any(each.path and not each.colour for each in self.finishers)


@register.simple_tag
def podium_of(room: dict[str, Any], viewer: int | None) -> Podium:
    results = room_results.results_of(room["id"], [table["id"] for table in room["tables"]])
    chart = chips_chart(results.chips)
    colours = _colours([each["player"] for each in room["standings"]], viewer)

    def finisher(standing: dict[str, Any]) -> Finisher:
        player = standing["player"]
        line = results.chips.get(player, {})
        return Finisher(
            standing,
            shown_name(player, standing["name"]),
            colours.get(player) if line else None,
            chart.paths.get(player) if chart else None,
            [line.get(round) for round in chart.rounds] if chart else [],
            results.biggest_wins.get(player),
            results.scores.get(player),
        )

    finishers = [finisher(standing) for standing in room["standings"]]
    return Podium(
        ending(room["ending"]),
        # Nobody has won a room in which no round was played.
        _steps(finishers) if chart else [],
        finishers,
        chart,
        room_results.RECENT_ROUNDS if results.is_partial else None,
    )


def _colours(players: list[int], viewer: int | None) -> dict[int, int]:
    """The leaders get the colours, but the viewer always has one."""
    chosen = players[:COLOURS]
    if viewer in players[COLOURS:]:
        chosen[-1] = viewer
    return {player: colour for colour, player in enumerate(chosen, 1)}


def _steps(finishers: list[Finisher]) -> list[PodiumStep]:
    """The podium's steps. Players who tie share one, and the places that they use up have none."""
    contenders = [each for each in finishers if each.standing["chips"] or not each.has_gone]
    by_place = groupby(contenders, lambda each: each.standing["place"])
    tied = {place: list(group) for place, group in by_place if place <= STEPS}
    most = MOST_NAMES_ON_A_STEP
    return [PodiumStep(place, each[:most], len(each[most:])) for place, each in tied.items()]
