"""Reads the events that sockets have missed, once for all who miss the same ones."""

import asyncio
from collections.abc import Mapping
from typing import Any, NamedTuple

from ledger import store
from ledger.chain import Entry
from tables.blackjack.state import Table
from tables.blackjack.view import table_view
from tables.reading.off_loop import off_loop
from tables.streams.table import table_stream

GAP_LIMIT = 2000


class Gap(NamedTuple):
    entries: list[Entry]
    public_view: dict[str, Any]  # The table's view after those events.


# This holds only the reads that are under way. That is enough, because all of a table's watchers
# hear of a change in one turn of the event loop, and so ask before the first read has ended.
_reads: dict[tuple[str, int, int], asyncio.Task[Gap]] = {}


async def read(first: int, table: Table, names: Mapping[int, str]) -> Gap:
    """The events from version `first` up to the table's current version."""
    if table.version - first > GAP_LIMIT:
        raise OverflowError("too far behind to catch up")
    key = table.id, first, table.version
    if key not in _reads:
        _reads[key] = asyncio.create_task(_read(first, table, names))
        _reads[key].add_done_callback(lambda _: _reads.pop(key))
    # Shielded, so that a socket which closes does not cancel the read for the others.
    return await asyncio.shield(_reads[key])


async def _read(first: int, table: Table, names: Mapping[int, str]) -> Gap:
    entries = await off_loop(list, store.read(table_stream(table.id), first, table.version))
    return Gap(entries, table_view(table, names))
