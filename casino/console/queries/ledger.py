"""The ledger's events as they are stored."""

from itertools import islice

from casino.console.queries.paging import SIZE, version_before
from ledger import store
from ledger.chain import Entry
from tables.models import Round, Table
from tables.reading import lobby, paging
from tables.reading.paging import Page, first_of
from tables.streams.casino import CASINO
from tables.streams.game import game_stream
from tables.streams.table import table_stream


def events_of(stream: str, before: str, kind: str) -> Page[Entry]:
    """`kind` is looked for in one window of events, and the next page searches on."""
    entries = store.read_back(stream, version_before(before) - 1)
    if not kind:
        return first_of(entries, SIZE)
    window = list(islice(entries, paging.WINDOW + 1))
    page = first_of((entry for entry in window if entry.type == kind), SIZE)
    if page.next or len(window) <= paging.WINDOW:
        return page
    return Page(page.rows, str(window[-1].version), window[-1].version)


def latest_stream() -> str:
    """The stream of the table where a round last ended."""
    table = Round.objects.order_by("-ended_at").values_list("table", flat=True).first()
    return table_stream(table) if table else CASINO


def main_streams() -> list[str]:
    tables = Table.objects.filter(owner=None, book="")
    shared = tables.order_by("id").values_list("id", flat=True)[:SIZE]
    games = [game_stream(game.name) for game in lobby.all_games()]
    return [CASINO, *games, *map(table_stream, shared)]
