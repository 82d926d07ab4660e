"""Lists the significant events: the log, with notable events, incidents and large wins."""

import re
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple, get_args

from django.core.exceptions import BadRequest
from django.db.models import OuterRef, Q, QuerySet, Subquery

from casino.console.access.failures import SIGN_IN_FAILED
from casino.console.models import AdjustmentRequest, LogEntry
from casino.console.queries.event_summaries import (
    EventSummary,
    of_audit,
    of_incident,
    of_log_entry,
    of_notable_event,
    of_request,
    of_win,
)
from casino.proof.models import AuditRun
from ledger import store
from ledger.models import NotableEvent
from ledger.wallets.events import PROTECTION_TYPES, ChipsIssued, ChipsTransferred
from ledger.wallets.stream import wallet_stream
from tables.blackjack.events import RoundOpened
from tables.models import Incident, Seat
from tables.models.projections import LARGE_WIN_CENTS
from tables.reading.paging import SIZE, Page
from tables.rooms import events as rooms

Kind = LogEntry.Kind

_FLOOR_ACTIONS = (
    "game_created", "rules_changed", "open", "change_game", "pause", "resume", "void",
    "casino_paused", "casino_resumed", "key_installed", "site_restored",
    "game_retired", "game_reinstated",
)  # fmt: skip
_OPERATOR_RESET = "operator_reset"


class _Source(NamedTuple):
    rows: QuerySet[Any]
    summarise: Callable[[Any], EventSummary]
    time: str = "at"
    ties: tuple[str, ...] = ("-id",)  # The order of rows that share a time.
    fetch: Callable[[QuerySet[Any]], list[Any]] = list
    # True if the rows are of several types, whose times the index orders only within each.
    merges: bool = False

    def newest(self, since: int, until: int, count: int) -> list[EventSummary]:
        period = f"{self.time}__range"
        rows = self.rows.filter(**{period: (since, until)})
        if self.merges:
            # SQLite stops early in each type only if it has no ties to break, so times come first.
            times = rows.order_by(f"-{self.time}").values_list(self.time, flat=True)[:count]
            if not times:
                return []
            rows = self.rows.filter(**{period: (min(times), until)})
        newest = rows.order_by(f"-{self.time}", *self.ties)[:count]
        return list(map(self.summarise, self.fetch(newest)))


def _with_details(rows: QuerySet[NotableEvent]) -> list[NotableEvent]:
    """Adds each row's payload, and the log's record of who or what caused it.

    A change of game also gets the last round's opening, which names the game that it replaced.
    """
    runs = LogEntry.objects.filter(stream=OuterRef("stream"), version=OuterRef("version"))
    reasons = runs.filter(kind=Kind.REASON_GIVEN)
    found: list[NotableEvent] = list(
        rows.annotate(
            command_run=Subquery(runs.values("data")[:1]),
            logged_actor=Subquery(reasons.values("actor")[:1]),
            logged_reason=Subquery(reasons.values("reason")[:1]),
        )
    )
    entries = store.read_each((row.stream, row.version) for row in found)
    payloads = {(entry.stream, entry.version): entry.payload for entry in entries}
    for row in found:
        vars(row).update(payload=payloads.get((row.stream, row.version)), opening=None)
        if row.type == "change_game":
            last = next(store.read_back(row.stream, row.version - 1, [RoundOpened.type]), None)
            vars(row)["opening"] = last and last.payload
    return found


def _events(*types: str) -> _Source:
    rows, ties = NotableEvent.objects.filter(type__in=types), ("stream", "-version")
    return _Source(rows, of_notable_event, ties=ties, fetch=_with_details, merges=len(types) > 1)


def _incidents(wanted: Q) -> _Source:
    return _Source(Incident.objects.filter(wanted), of_incident)


def _logged(kind: Kind) -> _Source:
    """Each kind is read by itself, since the index gives the order of time only within a kind."""
    rows = LogEntry.objects.filter(kind=kind)
    if kind == Kind.ALARM_ACKNOWLEDGED:
        rows = rows.select_related("alarm")
    return _Source(rows, of_log_entry)


_LARGE_WINS = _Source(
    Seat.objects.house().filter(net__gte=LARGE_WIN_CENTS),
    of_win,
    "ended_at",
    ("table", "number", "player_id"),
)
_REQUESTS = _Source(AdjustmentRequest.objects.all(), of_request)
_REFUSALS = _Source(
    AdjustmentRequest.objects.filter(state=AdjustmentRequest.State.REFUSED),
    partial(of_request, refusal=True),
    "decided_at",
)
_AUDITS = _Source(AuditRun.objects.exclude(started_by=None), of_audit, "started_at")
_ALARMS = _incidents(~Q(kind__in=[SIGN_IN_FAILED, _OPERATOR_RESET]))
_ON_ACCOUNTS = [
    Kind.RESET_LINK_GIVEN,
    Kind.GUEST_LINK_GIVEN,
    Kind.RENAMED_BY_STAFF,
    Kind.NAME_FREED,
]
_KEY_ACTIONS = [Kind.KEY_MADE, Kind.KEY_REVOKED, Kind.PLAYER_MADE, Kind.PLAYER_RENAMED]

# The choices of the list's filter. Each has a label, and the rows that it shows.
KINDS: dict[str, tuple[str, list[_Source]]] = {
    "alarms": ("Alarms", [_ALARMS, _logged(Kind.ALARM_ACKNOWLEDGED)]),
    "floor": ("Games and tables", [_events(*_FLOOR_ACTIONS)]),
    "adjustments": ("Adjustments", [_events("balance_adjusted"), _REQUESTS, _REFUSALS]),
    "protection": ("Limits, breaks, suspensions and closings", [_events(*PROTECTION_TYPES)]),
    "accounts": ("Names and one-time links", [_logged(kind) for kind in _ON_ACCOUNTS]),
    "invitations": (
        "Invitations",
        [_logged(Kind.SITE_INVITATION_MADE), _logged(Kind.SITE_INVITATION_WITHDRAWN)],
    ),
    "wins": ("Large wins", [_LARGE_WINS]),
    "sign-ins": ("Failed sign-ins", [_incidents(Q(kind=SIGN_IN_FAILED))]),
    "audits": ("Audits started", [_AUDITS]),
    "resends": ("Webhooks resent", [_logged(Kind.WEBHOOK_RESENT)]),
    "site": ("The site’s settings", [_logged(Kind.SITE_CHANGED)]),
    "commands": ("Command line", [_logged(Kind.COMMAND_RUN)]),
    "keys": ("API keys and outside players", [_logged(kind) for kind in _KEY_ACTIONS]),
    "launches": (
        "Tokens and launch links",
        [_logged(Kind.SESSION_GIVEN), _logged(Kind.SIGNED_OUT)],
    ),
    "staff": ("Staff", [_logged(Kind.STAFF_CHANGED), _incidents(Q(kind=_OPERATOR_RESET))]),
    "rooms": ("Rooms", [_events(*[kind.type for kind in get_args(rooms.AnyEvent)])]),
    "seasons": ("Seasons ended", [_logged(Kind.SEASON_ENDED)]),
    "transfers": ("Transfers", [_events(ChipsTransferred.type)]),
}
# A busy outside product makes so many of these that they would bury the rest of the list.
_ONLY_WHEN_ASKED = {"launches", "transfers"}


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
    found = [
        summary
        for name, (_, sources) in KINDS.items()
        if name == kind or not (kind or name in _ONLY_WHEN_ASKED)
        for source in sources
        for summary in source.newest(since, until, shown + size + 1)
    ]
    found.sort(key=attrgetter("at"), reverse=True)
    rows = found[shown : shown + size]
    if len(found) <= shown + size:
        return Page(rows, None)
    tied = sum([each.at == rows[-1].at for each in found[: shown + size]])
    return Page(rows, f"{rows[-1].at}.{tied}")


def latest_actions_on(stream: str, count: int = 10) -> list[EventSummary]:
    """The latest actions on one game, table or wallet."""
    routine = (ChipsIssued.type, ChipsTransferred.type)
    rows = NotableEvent.objects.filter(stream=stream).exclude(type__in=routine)
    return list(map(of_notable_event, _with_details(rows.order_by("-version")[:count])))


def latest_actions_on_player(player: int, count: int = 10) -> list[EventSummary]:
    logged = LogEntry.objects.filter(kind__in=_ON_ACCOUNTS, subject=player).order_by("-at")
    found = [*latest_actions_on(wallet_stream(player), count), *map(of_log_entry, logged[:count])]
    return sorted(found, key=attrgetter("at"), reverse=True)[:count]
