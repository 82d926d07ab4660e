"""Runs a room's command in a unit of work, with the orders that its events give its tables."""

import secrets
from functools import partial

from msgspec.structs import replace

from ledger import clock, waiting
from ledger.refusals import RefusedError
from ledger.work import Work
from tables.rooms import refusals, schedule
from tables.rooms.commands import Command, TableFacts, facts_of
from tables.rooms.events import RoomEnded
from tables.rooms.orders import in_sequence, orders_for
from tables.rooms.stream import RoomStream
from tables.streams.table import TableStream
from tables.writing import orders
from tables.writing.messages import Request


def new_room_id() -> str:
    return secrets.token_hex(5)


def lock_room(work: Work, room_id: str) -> RoomStream:
    room = work.lock(RoomStream, room_id)
    if not room.version:
        raise RefusedError(refusals.NO_ROOM)
    return room


def run(work: Work, room: RoomStream, command: Command) -> None:
    """Locks the room's tables and runs the command. The caller has locked the room."""
    lock_tables = partial(_lock_tables, work, room.state.tables)
    tables = waiting.until_free(room.name, lock_tables, wait=work.waits)
    if command.type == "renew":
        # The label is random, because after a restore a counter would repeat a revoked label, and
        # so bring its links back.
        command = replace(command, watch_label=f"{room.state.id}:{secrets.token_hex(8)}")
    happened = work.run(room, replace(command, tables=tables))
    if due := in_sequence([each for event, state in happened for each in orders_for(state, event)]):
        # With an arrival time of 0, no time-out runs before the order. The table is therefore still
        # as the room saw it when it decided.
        orders.give(work, [Request(table, order, arrived_at=0) for table, order in due])
    if room.state.repeats and any(isinstance(event, RoomEnded) for event, _ in happened):
        next_week = schedule.next_week(room.state, clock.now())
        run(work, work.begin(RoomStream, new_room_id()), next_week)


def _lock_tables(work: Work, ids: tuple[str, ...]) -> tuple[TableFacts, ...] | None:
    """Each table's facts, or None if one is locked by another transaction.

    The locks that were taken can be kept meanwhile, since the writer skips locked rows.
    """
    tables = work.take(TableStream, ids) if ids else {}
    if any(table.busy for table in tables.values()):
        return None
    return tuple(facts_of(tables[table].state) for table in ids)
