"""The Celery tasks that keep the rooms' time. One that runs twice or late finds nothing to do."""

import logging

from celery import shared_task

from ledger import clock, sql, waiting
from tables.blackjack.refusals import RefusedError
from tables.rooms import hosting, limits
from tables.rooms.commands import Command
from tables.rooms.decide import decide
from tables.rooms.exclusions import excluded_among, rooms_with_excluded_members
from tables.rooms.facts import facts_of
from tables.rooms.stream import load_rooms
from tables.streams.table import load_tables

log = logging.getLogger(__name__)

# The rest are found again, and meanwhile the tables' clocks have their turn on the queue.
MOST_ADVANCED_AT_ONCE = 32


@shared_task
def advance_rooms(ids: list[str]) -> None:
    """The sweep sends it the rooms in which a table has stopped."""
    for room in _due(ids)[:MOST_ADVANCED_AT_ONCE]:
        try:
            hosting.advance(room)
        except (waiting.RowBusyError, RefusedError) as error:
            log.warning("Room %s must wait for the next sweep: %s", room, error)
        except Exception:  # One room's fault must not stop the others.
            log.exception("Room %s could not advance", room)


@shared_task
def patrol_rooms() -> None:
    """Finds what no table's stopping shows: an idle room, a retired game or an excluded member."""
    now = clock.now()
    rooms = sql.fetch(
        "SELECT r.id, r.status, r.at, g.retired FROM tables_room r"
        " JOIN tables_game g ON g.name = r.game WHERE r.ended_at IS NULL",
        (),
    )
    if not rooms:
        return
    suspects = rooms_with_excluded_members(now)
    for room, status, changed_at, retired in rooms:
        allowed = limits.IDLE_WHILE_WAITING if status == "waiting" else limits.IDLE_IN_PLAY
        if now - changed_at >= allowed or (retired and status == "playing"):
            suspects.add(room)
    advance_rooms(sorted(suspects))


def _due(ids: list[str]) -> list[str]:
    """The rooms that have something to do. It takes no lock, since most have nothing."""
    if not ids:
        return []
    now, writes = clock.now(), sql.Writes()
    rooms = [stream.state for stream in load_rooms(ids, writes, lock=False).values()]
    tables = load_tables([table for room in rooms for table in room.tables], writes, lock=False)
    excluded = excluded_among([player for room in rooms for player in room.present], now)
    due = []
    for room in rooms:
        facts = tuple(facts_of(tables[table].state) for table in room.tables)
        if decide(room, Command("advance", tables=facts, excluded=tuple(excluded)), now):
            due.append(room.id)
    return due
