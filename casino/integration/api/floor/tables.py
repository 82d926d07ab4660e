"""Tables, and the pause of the whole casino."""

from typing import Annotated, Any, TypedDict

from django.db.models import F, OuterRef, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Coalesce, Concat
from django.shortcuts import get_object_or_404
from msgspec import Meta
from rest_framework.request import Request
from rest_framework.response import Response

from casino.console.access import looks
from casino.integration.api.base import OperatorEndpoint
from casino.integration.api.floor import reach
from casino.integration.api.floor.parameters import (
    PAGE,
    Change,
    Paged,
    next_link,
    place_in,
    query,
    with_query,
)
from ledger.models import NotableEvent
from ledger.refusals import unless_already_so
from tables import models
from tables.api.base import body
from tables.api.schema import described
from tables.blackjack.state import Phase, round_id
from tables.reading.paging import take
from tables.streams.table import table_stream
from tables.writing import operating


class GameChange(Change):
    game: Annotated[str, Meta(max_length=100)]


class PausedChange(Change):
    paused: bool


class ClosedChange(Change):
    closed: bool


class FloorTable(TypedDict):
    """`paused` and `closed` are the table's own. `phase` also shows what else has stopped it."""

    id: str
    revision: int
    owner: str | None
    game: str
    next_game: str | None
    paused: bool
    closed: bool
    phase: Phase
    open_round: str | None
    players: int


class FloorTables(TypedDict):
    results: list[FloorTable]
    next: str | None


class CasinoStatus(TypedDict):
    revision: int
    paused: bool


def _tables() -> QuerySet[Any]:
    """Gives each table its `operating.table_revision` in the same query."""
    changes = NotableEvent.objects.filter(
        stream=OuterRef("stream"), type__in=operating.TABLE_CHANGES
    )
    latest = changes.order_by("-version").values("version")[:1]
    named = reach.tables().annotate(
        stream=Concat(Value(table_stream("")), "id", output_field=TextField())
    )
    return named.annotate(
        revision=Coalesce(Subquery(latest), 1), outside_id=F("owner__outside__outside_id")
    )


def _shown(row: Any) -> FloorTable:
    table = row.current
    return FloorTable(
        id=row.id,
        revision=row.revision,
        owner=row.outside_id,
        game=table.game.name,
        next_game=table.next_game and table.next_game.name,
        paused="table" in table.paused_by,
        closed=row.closed,
        phase=table.phase,
        open_round=None if table.stage == "ended" else round_id(row.id, table.round),
        players=len(set(table.holders.values())),
    )


def _found(table: str) -> FloorTable:
    return _shown(get_object_or_404(_tables(), id=table))


class TablesEndpoint(OperatorEndpoint):
    scope = "floor:read"

    @with_query(Paged)
    @described("list_floor_tables", FloorTables)
    def get(self, request: Request) -> Response:
        """The shared tables, closed ones included, by id."""
        after = place_in(request, query(request, Paged).cursor)
        shared = _tables().filter(owner=None, id__gt=after).order_by("id")
        page = take(shared, PAGE, lambda row: row.id)
        results = list(map(_shown, page.rows))
        return Response(FloorTables(results=results, next=next_link(request, page.next)))


class _OneTable(OperatorEndpoint):
    def answer(self, table: str) -> Response:
        shown = _found(table)
        if shown["owner"] is not None:
            looks.at_table(self.key.account, table)
        return Response(shown)


class TableEndpoint(_OneTable):
    scope = "floor:read"

    @described("get_floor_table", FloorTable)
    def get(self, request: Request, table: str) -> Response:
        """A shared table, or a private table of one of your players."""
        return self.answer(table)


class TableGameEndpoint(_OneTable):
    scope = "floor:write"

    @described("set_table_game", FloorTable, GameChange)
    def put(self, request: Request, table: str) -> Response:
        """Changes a shared table's game or, with `seen` 0, opens the table."""
        sent = body(request, GameChange)
        with unless_already_so():
            if sent.seen:
                change = operating.change_table_game
                change(_found(table)["id"], sent.game, self.actor, sent.reason, sent.seen)
            else:
                operating.open_table(table, sent.game, self.actor, sent.reason, sent.seen)
        return self.answer(table)


class TablePausedEndpoint(_OneTable):
    scope = "floor:write"

    @described("set_table_paused", FloorTable, PausedChange)
    def put(self, request: Request, table: str) -> Response:
        """Pauses or resumes a table. Undealt bets go back, and a dealt round is played out."""
        sent, table = body(request, PausedChange), _found(table)["id"]
        with unless_already_so():
            operating.set_table_paused(table, sent.paused, self.actor, sent.reason, sent.seen)
        return self.answer(table)


class TableClosedEndpoint(_OneTable):
    scope = "floor:write"

    @described("set_table_closed", FloorTable, ClosedChange)
    def put(self, request: Request, table: str) -> Response:
        """Closes a shared table, which leaves the lobby, or reopens it."""
        sent, table = body(request, ClosedChange), _found(table)["id"]
        with unless_already_so():
            operating.set_table_closed(table, sent.closed, self.actor, sent.reason, sent.seen)
        return self.answer(table)


def _casino() -> CasinoStatus:
    return CasinoStatus(
        revision=operating.casino_revision(), paused=models.Casino.objects.get().paused
    )


class CasinoEndpoint(OperatorEndpoint):
    scope = "floor:read"

    @described("get_casino", CasinoStatus)
    def get(self, request: Request) -> Response:
        """Whether the whole casino is paused."""
        return Response(_casino())


class CasinoPausedEndpoint(OperatorEndpoint):
    scope = "floor:write"

    @described("set_casino_paused", CasinoStatus, PausedChange)
    def put(self, request: Request) -> Response:
        """Pauses or resumes every table."""
        sent = body(request, PausedChange)
        with unless_already_so():
            operating.set_casino_paused(sent.paused, self.actor, sent.reason, sent.seen)
        return Response(_casino())
