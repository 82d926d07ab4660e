"""Finds AcceptedCommand rows that match no command in the ledger.

No index finds these rows by table, so they cannot be checked stream by stream as others are.
"""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from django.db import connection
from msgspec import Struct

from casino.proof.database.projections import ACCEPTED_COMMANDS, Difference
from tables.blackjack.commands import Command
from tables.streams.table import command_key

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
    """Yields them a page at a time. A row commits with its events, so live play is no stray."""
    first = key_range.first
    while first <= key_range.last:
        with connection.cursor() as cursor:
            cursor.execute(
                'SELECT key, "table", first_version, last_version, (SELECT payload FROM'
                " ledger_event WHERE stream = 'table:' || r.\"table\" AND version = first_version)"
                " FROM tables_receipt r WHERE key BETWEEN %s AND %s ORDER BY key LIMIT %s",
                [first, key_range.last, _PAGE],
            )
            rows = cursor.fetchall()
        if strays := [
            Difference(ACCEPTED_COMMANDS, None, row[:4]) for row in rows if row[0] != _key(row[4])
        ]:
            yield strays
        if len(rows) < _PAGE:
            return
        first = rows[-1][0] + 1


def _key(payload: str | None) -> int | None:
    try:
        command = _decode(payload or "").command
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    return None if command.id is None else command_key(command)
