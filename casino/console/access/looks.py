"""Logs what staff see of players, and what they download.

The log is bounded because a repeated look adds nothing for an hour, and old rows are deleted. Only
age deletes a row, so no one can push their own looks out by making more.
"""

from collections.abc import Iterable
from typing import Any

from casino.console.models import Look
from ledger import clock
from ledger.models import Player
from ledger.wallets.stream import wallet_stream
from tables.models import Member, Seat, Table
from tables.rooms.stream import room_stream
from tables.streams.table import table_stream

What = Look.What


def record(member: Player, what: What, players: Iterable[int | None], subject: str = "") -> None:
    now = clock.now()
    look = {"at": now, "hour": now // clock.HOUR, "member": member, "what": what}
    rows = [Look(**look, player_id=player, subject=subject) for player in players]
    Look.objects.bulk_create(rows, ignore_conflicts=True)


def at_table(member: Player, table: str, round: str = "", **signal: Any) -> None:
    """Logs a look at a private table, or at a replay of one of its rounds."""
    record(member, What.REPLAY if round else What.TABLE, _owner(table), round or table)


def at_room(member: Player, room: str) -> None:
    record(member, What.ROOM, _members(room), room)


def at_round(member: Player, table: str, number: int, round: str) -> None:
    """Logs a look at each of a round's players, because its page shows all of their balances."""
    seats = Seat.objects.filter(table=table, number=number).values_list("player_id", flat=True)
    record(member, What.ROUND, list(seats) or _owner(table), round)


def at_rounds(member: Player, player: Player | None, table: str | None) -> None:
    """Logs a look at a list of rounds, if it was narrowed to a player or a private table."""
    if player:
        record(member, What.ROUNDS, [player.pk])
    if table:
        at_table(member, table.lower())


def at_stream(member: Player, stream: str) -> None:
    name = stream.partition(":")[2]
    book, _, player = name.rpartition(":")
    if stream == table_stream(name):
        record(member, What.EVENTS, _owner(name), stream)
    elif stream == room_stream(name):
        record(member, What.EVENTS, _members(name), stream)
    elif player.isdecimal() and stream == wallet_stream(int(player), book):
        record(member, What.EVENTS, [int(player)], stream)


def _members(room: str) -> list[int]:
    return list(Member.objects.filter(room=room).values_list("player_id", flat=True))


def _owner(table: str) -> list[int]:
    """The player whose private table it is, or no one if it is shared."""
    private = Table.objects.filter(id=table, owner__isnull=False)
    return list(private.values_list("owner_id", flat=True))
