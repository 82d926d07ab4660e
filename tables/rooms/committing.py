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
from tables.writing.messages import BUSY, UNAVAILABLE, Request

# A party joins all at once, so a room's lock has a queue, where other rows' locks are only retried.
_QUEUE_FOR_A_ROOM = "2s"


@contextmanager
def locked_room(room_id: str, *, wait: bool = True) -> Iterator[RoomStream]:
    """Opens a transaction in which the room cannot change.

    Without `wait`, it raises RowBusyError if another transaction has the room.
    """
    with transaction.atomic():
        sql.tune_transaction()
        if wait and connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute(f"SET LOCAL lock_timeout = '{_QUEUE_FOR_A_ROOM}'")
        room = load_rooms([room_id], sql.Writes(), lock=True).get(room_id)
        if room is None:
            raise RefusedError(refusals.NO_ROOM)
        if room.busy and not wait:
            raise waiting.RowBusyError(f"another database session keeps {room.name} locked")
        if room.busy:
            models.Room.objects.select_for_update().only("id").get(id=room_id)
            room = load_rooms([room_id], sql.Writes(), lock=True)[room_id]
        yield room


def commit(room: RoomStream, command: Command) -> None:
    """Call it in a transaction that has locked the room. The room's tables are locked here."""
    wait = command.type != "advance"  # Waiting would hold up the clocks that share its queue.
    tables = waiting.until_free(room.name, partial(_lock_tables, room.state.tables), wait=wait)
    now, orders = clock.now(), []
    for event in decide(room.state, replace(command, tables=tables), now):
        room.append(event, now)
        orders += orders_for(room.state, event)
        if isinstance(event, RoomEnded):
            feed_items.publish_result(room.state, room.at)
    if orders:
        waiting.until_free(room.name, partial(_try_to_give, in_sequence(orders)), wait=wait)
        changed = [Request(table, announce=True) for table in dict(orders)]
        transaction.on_commit(lambda: writer.submit(changed, wait=False))
    room.save_head()
    room.writes.flush()


def _lock_tables(ids: tuple[str, ...]) -> tuple[TableFacts, ...] | None:
    """None if a table is busy. Keeping the others' locks is safe: the writer skips locked rows."""
    tables = load_tables(ids, sql.Writes(), lock=True) if ids else {}
    if any(table.busy for table in tables.values()):
        return None
    return tuple(facts_of(tables[table].state) for table in ids)


def _try_to_give(orders: list[tuple[str, TableCommand]]) -> bool | None:
    """Gives all of the orders, or returns None if a row that one of them needs is locked."""
    # An order that arrived at time 0 is ahead of any deadline, so it finds the table that the room
    # decided on.
    requests = [Request(table, order, arrived_at=0) for table, order in orders]
    with transaction.atomic():
        try:
            results = batch.commit(requests, serving=False)
        except rollbacks.RollbackSuspectedError:  # The writer's next heartbeat looks into it.
            raise RefusedError(UNAVAILABLE) from None
        refused = [result.refusal for result in results if result.refusal]
        if any(refusal is BUSY for refusal in refused):
            transaction.set_rollback(True)
            return None
        if refused:
            raise RefusedError(refused[0])
    return True
