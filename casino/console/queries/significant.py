"""Merges notable events, large wins, incidents and staff changes into one list."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter

from django.core.exceptions import BadRequest
from django.db.models import Case, OuterRef, Q, QuerySet, Subquery, When

from casino.console.access.failures import SIGN_IN_FAILED
from casino.console.models import AdjustmentRequest, CommandRun, StaffChange
from casino.console.queries.event_summaries import (
    EventSummary,
    of_command,
    of_incident,
    of_notable_event,
    of_request,
    of_staff,
    of_win,
)
from casino.console.queries.ledger import with_payloads
from casino.console.queries.paging import SIZE
from ledger.models import Event, NotableEvent
from ledger.wallets.events import ChipsIssued
from tables.blackjack.events import RoundOpened
from tables.models import Incident, Seat
from tables.models.projections import LARGE_WIN_CENTS
from tables.reading.paging import Page

_FLOOR_ACTIONS = (
    "game_created", "rules_changed", "open", "change_game", "pause", "resume", "void",
    "casino_paused", "casino_resumed", "key_installed", "site_restored",
    "game_retired", "game_reinstated",
)  # fmt: skip
_PROTECTIONS = ("limit_set", "break_taken", "suspension_changed")
_OPERATOR_RESET = "operator_reset"


@dataclass
class _Bounds:
    """Each source gives its newest `count` rows between two times."""

    since: int
    until: int
    count: int


def _notable_events(kinds: Iterable[str], bounds: _Bounds) -> list[EventSummary]:
    rows = NotableEvent.objects.filter(type__in=kinds, at__range=(bounds.since, bounds.until))
    return _summaries(rows.order_by("-at", "stream", "-version"), bounds.count)


def _summaries(rows: QuerySet[NotableEvent], count: int) -> list[EventSummary]:
    openings = Event.objects.filter(
        stream=OuterRef("stream"), version__lt=OuterRef("version"), type=RoundOpened.type
    )
    last_opening = Subquery(openings.order_by("-version").values("payload")[:1])
    runs = CommandRun.objects.filter(stream=OuterRef("stream"), version=OuterRef("version"))
    annotated = with_payloads(rows).annotate(
        opening=Case(When(type="change_game", then=last_opening)),
        system_user=Subquery(runs.values("user")[:1]),
    )
    return list(map(of_notable_event, annotated[:count]))


def _incidents(wanted: Q, bounds: _Bounds) -> list[EventSummary]:
    rows = Incident.objects.filter(wanted, at__range=(bounds.since, bounds.until))
    return list(map(of_incident, rows.order_by("-at", "-id")[: bounds.count]))


def _large_wins(bounds: _Bounds) -> list[EventSummary]:
    rows = Seat.objects.filter(
        net__gte=LARGE_WIN_CENTS, ended_at__range=(bounds.since, bounds.until)
    )
    return list(
        map(of_win, rows.order_by("-ended_at", "table", "number", "player_id")[: bounds.count])
    )


def _staff_changes(bounds: _Bounds) -> list[EventSummary]:
    rows = StaffChange.objects.filter(at__range=(bounds.since, bounds.until))
    return list(map(of_staff, rows.order_by("-at", "-id")[: bounds.count]))


def _requests(bounds: _Bounds) -> list[EventSummary]:
    rows = AdjustmentRequest.objects.filter(at__range=(bounds.since, bounds.until))
    return list(map(of_request, rows.order_by("-at", "-id")[: bounds.count]))


def _refusals(bounds: _Bounds) -> list[EventSummary]:
    rows = AdjustmentRequest.objects.filter(
        state=AdjustmentRequest.State.REFUSED, decided_at__range=(bounds.since, bounds.until)
    ).order_by("-decided_at", "-id")
    return [of_request(row, refusal=True) for row in rows[: bounds.count]]


def _commands(bounds: _Bounds) -> list[EventSummary]:
    rows = CommandRun.objects.filter(at__range=(bounds.since, bounds.until))
    return list(map(of_command, rows.order_by("-at", "-id")[: bounds.count]))


KINDS: dict[str, tuple[str, list[Callable[[_Bounds], list[EventSummary]]]]] = {
    "alarms": ("Alarms", [partial(_incidents, ~Q(kind__in=[SIGN_IN_FAILED, _OPERATOR_RESET]))]),
    "floor": ("Games and tables", [partial(_notable_events, _FLOOR_ACTIONS)]),
    "adjustments": (
        "Adjustments",
        [partial(_notable_events, ["balance_adjusted"]), _requests, _refusals],
    ),
    "protection": ("Limits, breaks and suspensions", [partial(_notable_events, _PROTECTIONS)]),
    "wins": ("Large wins", [_large_wins]),
    "sign-ins": ("Failed sign-ins", [partial(_incidents, Q(kind=SIGN_IN_FAILED))]),
    "commands": ("Command line", [_commands]),
    "staff": ("Staff", [_staff_changes, partial(_incidents, Q(kind=_OPERATOR_RESET))]),
}


def newest_events(
    kind: str = "", since: int = 0, until: int = 2**62, before: str = "", size: int = SIZE
) -> Page[EventSummary]:
    """One page of the list, newest first.

    Events of one commit share a time, so `before` holds a time and how many events of that time
    have been shown.
    """
    shown = 0
    if before:
        if not (place := re.fullmatch(r"([0-9]{1,18})\.([0-9]{1,3})", before)):
            raise BadRequest("That is not a place in the list.")
        until, shown = int(place[1]), int(place[2])
    bounds = _Bounds(since, until, shown + size + 1)
    found = [
        summary
        for name, (_, sources) in KINDS.items()
        if kind in ("", name)
        for source in sources
        for summary in source(bounds)
    ]
    found.sort(key=attrgetter("at"), reverse=True)
    rows = found[shown : shown + size]
    if len(found) <= shown + size:
        return Page(rows, None)
    tied = sum([each.at == rows[-1].at for each in found[: shown + size]])
    return Page(rows, f"{rows[-1].at}.{tied}")


def latest_actions_on(stream: str, count: int = 10) -> list[EventSummary]:
    """The latest actions on one game, table or wallet."""
    rows = NotableEvent.objects.filter(stream=stream).exclude(type=ChipsIssued.type)
    return _summaries(rows.order_by("-version"), count)
