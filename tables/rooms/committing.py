"""Commits a room's command: its events and its tables' orders, in one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from django.db import connection, transaction
from msgspec.structs import replace

from ledger import clock, sql, waiting
from tables import models
from tables.blackjack.commands import Command as TableCommand
from tables.blackjack.refusals import RefusedError
from tables.rooms import feed_items, refusals
from tables.rooms.commands import Command
from tables.rooms.decide import decide
from tables.rooms.events import RoomEnded
from tables.rooms.facts import TableFacts, facts_of
from tables.rooms.orders import in_sequence, orders_for
from tables.rooms.stream import RoomStream, load_rooms
from tables.streams.table import load_tables
from tables.writing import batch, rollbacks, writer
from tables.writing.messages import BUSY, UNAVAILABLE, Request, WriteResult

# A party joins all at once, so a room's lock has a queue, where other rows' locks are only retried.
_QUEUE_FOR_A_ROOM = "2s"


@contextmanager
def locked_room(room_id: str, *, wait: bool = True) -> Iterator[RoomStream]:
    """Opens a transaction in which the room cannot change. Raises RowBusyError if it is locked."""
    with transaction.atomic():
        room = load_rooms([room_id], sql.Writes(), lock=True).get(room_id)
        if room is None:
            raise RefusedError(refusals.NO_ROOM)
        if room.busy:
            if not wait:
                raise waiting.RowBusyError(f"another database session keeps {room.name} locked")
            with connection.cursor() as cursor:
                cursor.execute(f"SET LOCAL lock_timeout = '{_QUEUE_FOR_A_ROOM}'")
            models.Room.objects.select_for_update().only("id").get(id=room_id)
            room = load_rooms([room_id], sql.Writes(), lock=True)[room_id]
        yield room


def commit(room: RoomStream, command: Command) -> None:
    """Call it in a transaction that has locked the room. The room's tables are locked here."""
    tables = waiting.until_free(room.name, partial(_lock_tables, room.state.tables))
    now, orders = clock.now(), []
    for event in decide(room.state, replace(command, tables=tables), now):
        room.append(event, now)
        orders += orders_for(room.state, event)
        if isinstance(event, RoomEnded):
            feed_items.publish_result(room.state, room.at)
    if orders:
        _give(room, in_sequence(orders))
    room.save_head()
    room.writes.flush()


def _lock_tables(ids: tuple[str, ...]) -> tuple[TableFacts, ...] | None:
    """Each try keeps the locks that it gets, and the writer never waits for them."""
    tables = load_tables(ids, sql.Writes(), lock=True) if ids else {}
    if any(table.busy for table in tables.values()):
        return None
    return tuple(facts_of(tables[table].state) for table in ids)


def _give(room: RoomStream, orders: list[tuple[str, TableCommand]]) -> None:
    # An order that arrived at time 0 is ahead of any deadline, so it finds the table that the room
    # decided on.
    requests = [Request(table, order, arrived_at=0) for table, order in orders]

    def attempt() -> list[WriteResult] | None:
        with transaction.atomic():
            results = batch.commit(requests, serving=False)
            is_busy = any(result.refusal is BUSY for result in results)
            transaction.set_rollback(is_busy)
        return None if is_busy else results

    try:
        results = waiting.until_free(room.name, attempt)
    except rollbacks.RollbackSuspectedError:  # The writer's next heartbeat looks into it.
        raise RefusedError(UNAVAILABLE) from None
    for result in results:
        if result.refusal:
            raise RefusedError(result.refusal)
    # The writer did not make these changes. Asking it for the tables makes it tell their watchers.
    changed = [Request(table) for table in dict(orders)]
    transaction.on_commit(lambda: writer.submit(changed, wait=False))
