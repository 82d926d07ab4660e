"""Reads rounds back from the ledger."""

from collections.abc import Sequence
from typing import Any

from ledger import clock, store
from ledger.chain import Entry
from ledger.codec import published
from tables import models
from tables.blackjack.record import Step, fold, round_record
from tables.models.table_states import OPENINGS
from tables.streams.table import TableStream, table_stream


def entries_of(round: models.Round) -> list[Entry]:
    return list(store.read(table_stream(round.table), round.first_version, round.last_version))


def steps_of_each(rounds: Sequence[models.Round]) -> dict[str, list[Step]]:
    """The steps of each round, by its id, in one query."""
    spans = [store.Span(table_stream(r.table), r.first_version, r.last_version) for r in rounds]
    found = zip(rounds, store.read_spans(spans, hashed=False), strict=True)
    return {round.id: steps_of(round.table, entries) for round, entries in found}


def steps_of(table: str, entries: Sequence[Entry]) -> list[Step]:
    """Each event with the table's state. The first entry must open a round or the table."""
    events = [(TableStream.codec.decode(entry.type, entry.payload), entry.at) for entry in entries]
    return list(fold(table, entries[0].version, events))


def entries_up_to(table: str, version: int) -> list[Entry]:
    """The table's events up to `version`, from the opening of the round that was then open.

    The list is empty if the table had not been opened by then.
    """
    return store.read_from_last(table_stream(table), OPENINGS, version)


def record_of(round: models.Round) -> dict[str, Any]:
    entries = entries_of(round)
    return {
        **round_record(steps_of(round.table, entries)),
        "ended_at": clock.iso(round.ended_at),
        "events": published(entries),
    }
