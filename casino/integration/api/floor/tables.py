"""Tables, and the pause of the whole casino."""

from collections.abc import Callable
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
from casino.integration.api.floor.changing import Change, change
from casino.integration.api.floor.queries import PAGE, Paged, next_link, place_in, query, with_query
from ledger.models import NotableEvent
from tables import models
from tables.api.base import body
from tables.api.schema import described
from tables.blackjack.state import Phase, round_id
from tables.reading.paging import take
from tables.streams.casino import CASINO
from tables.streams.table import table_stream
from tables.writing import operating

_CHANGES = ("change_game", "pause", "resume")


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
    """A table's version moves with every card, so its revision counts only operators' changes."""
    changes = NotableEvent.objects.filter(stream=OuterRef("stream"), type__in=_CHANGES)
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
        shared = _tables().filter(owner=None, book="", id__gt=after).order_by("id")
        page = take(shared, PAGE, lambda row: row.id)
        results = list(map(_shown, page.rows))
        return Response(FloorTables(results=results, next=next_link(request, page.next)))


class _OneTable(OperatorEndpoint):
    def answer(self, table: str) -> Response:
        shown = _found(table)
        if shown["owner"] is not None:
            looks.at_table(self.key.account, table)
        return Response(shown)

    def change(
        self,
        table: str,
        sent: Change,
        is_done: Callable[[FloorTable], bool],
        make: Callable[[], object],
    ) -> Response:
        def read() -> tuple[int, bool]:
            shown = _found(table)
            return shown["revision"], is_done(shown)

        change(table_stream(table), sent, read, make)
        return self.answer(table)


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
        game = operating.game_named(sent.game).name

        def read() -> tuple[int, bool]:
            if not sent.seen and not _tables().filter(id=table).exists():
                return 0, False
            shown = _found(table)
            return shown["revision"], (shown["next_game"] or shown["game"]) == game

        make = operating.change_table_game if sent.seen else operating.open_table
        change(table_stream(table), sent, read, lambda: make(table, game, self.actor, sent.reason))
        return self.answer(table)


class TablePausedEndpoint(_OneTable):
    scope = "floor:write"

    @described("set_table_paused", FloorTable, PausedChange)
    def put(self, request: Request, table: str) -> Response:
        """Pauses or resumes a table. Undealt bets go back, and a dealt round is played out."""
        sent = body(request, PausedChange)
        return self.change(
            table,
            sent,
            lambda shown: shown["paused"] == sent.paused,
            lambda: operating.set_table_paused(table, sent.paused, self.actor, sent.reason),
        )


class TableClosedEndpoint(_OneTable):
    scope = "floor:write"

    @described("set_table_closed", FloorTable, ClosedChange)
    def put(self, request: Request, table: str) -> Response:
        """Closes a shared table, which leaves the lobby, or reopens it."""
        sent = body(request, ClosedChange)
        return self.change(
            table,
            sent,
            lambda shown: shown["closed"] == sent.closed,
            lambda: operating.set_table_closed(table, sent.closed, self.actor, sent.reason),
        )


def _casino() -> CasinoStatus:
    row = models.Casino.objects.get()
    return CasinoStatus(revision=row.version, paused=row.paused)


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

        def read() -> tuple[int, bool]:
            status = _casino()
            return status["revision"], status["paused"] == sent.paused

        change(
            CASINO,
            sent,
            read,
            lambda: operating.set_casino_paused(sent.paused, self.actor, sent.reason),
        )
        return Response(_casino())
