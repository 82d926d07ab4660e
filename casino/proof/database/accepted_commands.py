"""Finds AcceptedCommand rows that match no command in the ledger.

No index finds these rows by table, so they cannot be checked stream by stream as others are.
Every row that is due is compared with its stream, so there are strays only if the table holds more
rows than that. Only then are they looked for, since that reads the first event of every command.
"""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from django.db import connection
from msgspec import Struct

from casino.proof.database.projections import ACCEPTED_COMMANDS, Difference
from ledger import store
from tables.blackjack.commands import Command
from tables.streams.table import command_key, table_stream

_PAGE = 2000
_RANGE_COUNT = 16


class KeyRange(NamedTuple):
    """A range of command keys. Keys are spread evenly over all 64-bit integers."""

    first: int
    last: int


_WIDTH = 2**64 // _RANGE_COUNT
KEY_RANGES = [KeyRange(first, first + _WIDTH - 1) for first in range(-(2**63), 2**63, _WIDTH)]


class _WithCommand(Struct, gc=False):
    command: Command


_decode = msgspec.json.Decoder(_WithCommand).decode


def stray_accepted_commands(key_range: KeyRange) -> Iterator[list[Difference]]:
    """Yields the rows that point at no command in the ledger, a page at a time.

    A row commits with its events, so a command that is played meanwhile is never taken for a stray.
    """
    first = key_range.first
    while first <= key_range.last:
        with connection.cursor() as cursor:
            cursor.execute(
                'SELECT key, "table", first_version, last_version FROM tables_receipt'
                " WHERE key BETWEEN %s AND %s ORDER BY key LIMIT %s",
                [first, key_range.last, _PAGE],
            )
            rows = cursor.fetchall()
        places = [(table_stream(row[1]), row[2]) for row in rows]
        events = store.read_places(place for place in places if type(place[1]) is int)
        if strays := [
            Difference(ACCEPTED_COMMANDS, None, row)
            for row, place in zip(rows, places, strict=True)
            if place not in events or row[0] != _key(events[place].payload)
        ]:
            yield strays
        if len(rows) < _PAGE:
            return
        first = rows[-1][0] + 1


def _key(payload: str) -> int | None:
    try:
        command = _decode(payload).command
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    return None if command.id is None else command_key(command)
