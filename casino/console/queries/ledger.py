"""The ledger's events as they are stored."""

from typing import Any

from django.db.models import OuterRef, Q, QuerySet, Subquery

from casino.console.queries.paging import SIZE, newest_first
from ledger.models import Event, NotableEvent
from tables.models import Round, Table
from tables.reading import lobby
from tables.reading.paging import Page
from tables.streams.casino import CASINO
from tables.streams.game import game_stream
from tables.streams.table import table_stream


def events_of(stream: str, before: str, kind: str) -> Page[Event]:
    wanted = Q(type=kind) if kind else None
    return newest_first(Event.objects.filter(stream=stream), "version", before, wanted)


def with_payloads(notable_events: QuerySet[NotableEvent]) -> QuerySet[Any]:
    event = Event.objects.filter(stream=OuterRef("stream"), version=OuterRef("version"))
    return notable_events.annotate(payload=Subquery(event.values("payload")))


def latest_stream() -> str:
    """The stream of the table where a round last ended."""
    table = Round.objects.order_by("-ended_at").values_list("table", flat=True).first()
    return table_stream(table) if table else CASINO


def main_streams() -> list[str]:
    shared = Table.objects.filter(owner=None).order_by("id").values_list("id", flat=True)[:SIZE]
    games = [game_stream(game.name) for game in lobby.all_games()]
    return [CASINO, *games, *map(table_stream, shared)]
