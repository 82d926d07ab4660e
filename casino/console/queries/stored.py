"""A round, player, table, game or room as the database holds it, and what is wrong there."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from django.core.exceptions import ObjectDoesNotExist
from django.db.models import Model, QuerySet

from ledger import packs, store
from ledger.chain import Entry
from ledger.codec import Codec
from ledger.models import Wallet
from ledger.wallets.stream import WalletStream, decode_terms, wallet_stream
from tables.blackjack.events import RoundOpened
from tables.models import Game, Room, Round, Table
from tables.reading import lobby, paging
from tables.reading.paging import SIZE, Page, first_of, version_before
from tables.rooms.stream import RoomStream, room_stream
from tables.streams.casino import CASINO
from tables.streams.game import GameStream, game_stream
from tables.streams.table import TableStream, table_stream
from tables.writing.operating import NAME

# Reading damaged data can raise any of these. A failure of the database itself is not among them.
DAMAGE = (ArithmeticError, AttributeError, LookupError, ObjectDoesNotExist, TypeError, ValueError)
_MOST_EVENTS = 500


class Stored(NamedTuple):
    row: dict[str, Any]
    events: list[Entry]
    problems: list[str]


def of_player(id: str, before: str = "") -> Stored | None:
    """The wallet and a page of its events, or None if there is neither."""
    if not re.fullmatch("[0-9]{1,18}", id):
        return None
    wallet = Wallet.objects.filter(player_id=id)
    found = _of_stream(wallet, wallet_stream(int(id)), WalletStream.codec, before)
    if found and found.row:
        try:
            decode_terms(found.row["terms"])
        except DAMAGE as error:
            found.problems.append(f"The wallet’s terms cannot be read: {error}")
    return found


def of_table(id: str) -> Stored | None:
    return _of_stream(Table.objects.filter(id=id), table_stream(id), TableStream.codec)


def of_game(name: str) -> Stored | None:
    found = _of_stream(Game.objects.filter(name=name), game_stream(name), GameStream.codec)
    if found and name in lobby.damaged_games():
        found.problems.append("Its rules cannot be read. `casino rebuild` makes them again.")
    return found


def of_room(id: str) -> Stored | None:
    return _of_stream(Room.objects.filter(id=id), room_stream(id), RoomStream.codec)


def of_round(id: str) -> Stored | None:
    """The round's row and the events between its neighbours, or None if it was never played."""
    if not (named := re.fullmatch(f"({NAME})-([1-9][0-9]{{0,8}})", id)):
        return None
    row, rounds = _row(Round.objects.filter(id=id)), Round.objects.filter(table=named[1])
    earlier = rounds.filter(number__lt=named[2]).order_by("number").last()
    later = rounds.filter(number__gt=named[2]).order_by("number").first()
    first = earlier.last_version + 1 if earlier else 1
    until = later.first_version - 1 if later else store.LAST_VERSION
    page = list(islice(store.read(table_stream(named[1]), first, until), _MOST_EVENTS))
    openings = [event.payload for event in page if event.type == RoundOpened.type]
    if not (row or later or any(f'"round":{named[2]},' in each for each in openings)):
        return None
    last = row.get("last_version", 0)
    return Stored(row, page, [*_problems(Round, row, page, TableStream.codec, first, last)])


def _of_stream(
    head: QuerySet[Any], stream: str, codec: Codec[Any], before: str = ""
) -> Stored | None:
    row = _row(head)
    top = int(before) - 1 if re.fullmatch("[0-9]{1,9}", before) else store.LAST_VERSION
    page = list(islice(store.read_back(stream, top), SIZE))[::-1]
    first = page[0].version if len(page) == SIZE else 1
    last = 0 if before else row.get("version", 0)
    problems = [*_problems(head.model, row, page, codec, first, last)]
    return Stored(row, page, problems) if row or page else None


def _row(rows: QuerySet[Any]) -> dict[str, Any]:
    columns = [field.attname for field in rows.model._meta.concrete_fields if field.name != "hash"]
    return rows.values(*columns).first() or {}


def _problems(
    model: type[Model],
    row: dict[str, Any],
    events: list[Entry],
    codec: Codec[Any],
    first: int,
    last: int,
) -> Iterator[str]:
    """Says what is missing or unreadable, given that versions `first` to `last` should be there."""
    if not row:
        yield f"Its row in {model._meta.db_table} is missing. `casino rebuild` makes it again."
    versions = [event.version for event in events]
    for previous, following in zip([first - 1, *versions], [*versions, last + 1], strict=True):
        if following == previous + 2:
            yield f"Event {previous + 1} is missing."
        elif following > previous + 2:
            yield f"Events {previous + 1} to {following - 1} are missing."
    yield from dict.fromkeys(packs.problem_of(e) for e in events if e.type == packs.DAMAGED)
    for event in [event for event in events if event.type != packs.DAMAGED]:
        try:
            codec.decode(event.type, event.payload)
        except DAMAGE as error:
            yield f"Event {event.version} cannot be read: {error}"


def events_of(stream: str, before: str, kind: str) -> Page[Entry]:
    """A page of a stream's events, newest first. A `kind` is looked for in one window at a time."""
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
    shared = Table.objects.shared().order_by("id").values_list("id", flat=True)[:SIZE]
    games = [game_stream(game.name) for game in lobby.all_games()]
    return [CASINO, *games, *map(table_stream, shared)]
