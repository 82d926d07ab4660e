"""The sweep, and the Celery tasks that move rooms on.

What is due is stored in the database, so a task that runs twice or late finds nothing to do.
"""

import logging
import random
from contextlib import suppress

from celery import shared_task
from django.db import connection
from msgspec.structs import replace

from ledger import clock, sql, waiting
from tables.rooms import bots, hosting, state
from tables.rooms.commands import Command, facts_of
from tables.rooms.decide import decide
from tables.rooms.hosting import excluded_among, rooms_with_excluded_members
from tables.rooms.stream import RoomStream
from tables.streams.table import TableStream
from tables.writing import heartbeat
from tables.writing.tasks import SWEEP_LIMIT, TASK_EXPIRY_SECONDS, sweep_tables

log = logging.getLogger(__name__)

# One task advances this many rooms, so that tables' clocks get their turn on the queue. The next
# sweep finds the rest.
MOST_ADVANCED_AT_ONCE = 32
# Dealt cards are played out during a pause, which can end a tournament. So the patrol checks a
# paused room for this long after one of its tables has changed.
LATELY = 15 * clock.SECOND
_CASINO_IS_PAUSED = "(SELECT paused FROM tables_floor WHERE id = 1)"
_ITS_TABLES = "FROM tables_table t WHERE t.book = r.id AND t.book > ''"


@shared_task
def sweep() -> None:
    """Finds the tables and rooms that are due. One task does both, to halve the tasks sent."""
    sweep_tables()
    if rooms := stopped_rooms():
        advance_rooms.apply_async((rooms,), expires=TASK_EXPIRY_SECONDS)
    heartbeat.note_sweep()


def stopped_rooms() -> list[str]:
    """The tournaments and closing rooms in which a table may be waiting for its room.

    Such a table has no clock, or is overdue because its time-out would stake an excluded member.
    A paused room is left to the patrol. The order is random, so that the limit starves no room.
    """
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT r.id FROM tables_room r WHERE r.ended_at IS NULL AND NOT r.paused"
            " AND r.status = 'playing'"
            f" AND (r.ending IS NOT NULL OR r.rounds IS NOT NULL AND NOT {_CASINO_IS_PAUSED})"
            f" AND EXISTS (SELECT 1 {_ITS_TABLES} AND (t.deadline IS NULL OR t.deadline <= %s))"
            " ORDER BY random() LIMIT %s",
            [clock.now(), SWEEP_LIMIT],
        )
        return [room for (room,) in cursor.fetchall()]


@shared_task
def advance_rooms(ids: list[str]) -> None:
    try:
        due = _due(ids)
    except Exception:  # Trying the rooms one by one shows which is at fault, and spares the rest.
        due = ids
    # Rooms are drawn at random, so that those which keep failing cannot crowd the others out.
    for room in random.sample(due, min(len(due), MOST_ADVANCED_AT_ONCE)):
        try:
            with suppress(waiting.RowBusyError):
                hosting.advance(room)
        except Exception:
            log.exception("Room %s could not advance", room)


@shared_task
def patrol_rooms() -> None:
    """Finds what the sweep does not.

    That is an idle room, a retired game, an excluded member, a round that ended during a pause, or
    a tournament whose starting time has come.
    """
    now = clock.now()
    rooms = sql.look_up(
        "r.id, r.status, r.at, r.starts_at, g.retired AND r.rounds IS NULL,"
        f" CASE WHEN r.paused OR {_CASINO_IS_PAUSED}"
        f" THEN (SELECT max(t.at) {_ITS_TABLES} AND t.at >= r.at) END",
        "tables_room r JOIN tables_game g ON g.name = r.game WHERE r.ended_at IS NULL",
    )
    if not rooms:
        return
    suspects, paused_until = rooms_with_excluded_members(now), hosting.casino_paused_until()
    for room, status, changed_at, starts_at, retired, moved_at in rooms:
        if starts_at and status == "waiting":
            if starts_at <= now:
                suspects.add(room)
            continue
        allowed = state.IDLE_WHILE_WAITING if status == "waiting" else state.IDLE_IN_PLAY
        may_be_idle = now - max(changed_at, paused_until) >= allowed
        moved_in_a_pause = moved_at is not None and moved_at > now - LATELY
        if may_be_idle or moved_in_a_pause or (retired and status == "playing"):
            suspects.add(room)
    if suspects:
        advance_rooms(list(suspects))


@shared_task
def play_bots() -> None:
    bots.play()


def _due(ids: list[str]) -> list[str]:
    """The rooms that have something to do. It takes no lock, since most have nothing."""
    now, writes = clock.now(), sql.Writes()
    rooms = [stream.state for stream in RoomStream.load(ids, writes, lock=False).values()]
    tables = TableStream.load(
        [table for room in rooms for table in room.tables], writes, lock=False
    )
    excluded = excluded_among([player for room in rooms for player in room.present], now)
    paused_until = hosting.casino_paused_until()
    command = Command("advance", excluded=tuple(excluded), casino_paused_until=paused_until)
    due = []
    for room in rooms:
        facts = tuple(facts_of(tables[table].state) for table in room.tables)
        if room.is_due_to_start(now) or decide(room, replace(command, tables=facts), now):
            due.append(room.id)
    return due
