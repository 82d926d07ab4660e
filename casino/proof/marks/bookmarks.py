"""Saves how far a stream's check has come, so that the next audit can resume from there."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Raw

from casino.proof.checks.fold import Bookmark, Fold, StreamMark
from casino.proof.database.projections import PROJECTIONS, running_sums
from ledger.chain import Entry
from ledger.codec import encode

_MODELS = {projection.table: projection.model for projection in PROJECTIONS}


def take_bookmark(fold: Fold, memory: object) -> None:
    if fold.broken or not (stream := fold.stream):
        return
    sums = {model._meta.db_table: list(rows.items()) for model, rows in running_sums(fold).items()}
    state, remembered = Raw(encode(stream.state)), Raw(encode(memory))
    fold.bookmark = Bookmark(stream.version, stream.hash, stream.at, state, remembered, sums)


def resume(fold: Fold, mark: StreamMark) -> None:
    fold.booked_version, fold.bookmark = mark.version, mark.bookmark
    fold.chips.update(mark.chips)
    if (bookmark := mark.bookmark) and (stream := fold.stream):
        fold.version = stream.version = bookmark.version
        fold.hash = stream.hash = bookmark.hash
        fold.at = stream.at = bookmark.at
        stream.state = msgspec.json.decode(bookmark.state, type=type(stream.state))
        for table, rows in bookmark.sums.items():
            fold.writes.sums[_MODELS[table]] = dict(rows)


def holding_to(
    mark: StreamMark, fold: Fold, last_version: int, entries: Iterable[Entry]
) -> Iterator[Entry]:
    """Yields the entries, and checks that they pass through the event that was marked."""
    if last_version < mark.version:
        message = (
            f"The stream ends at version {last_version}, but the last clean audit found "
            f"{mark.version}: its tail has been cut off."
        )
        fold.fault("chain", message, last_version + 1)
        fold.broken = True
    for entry in entries:
        yield entry
        if entry.version == mark.version and fold.hash != mark.hash:
            message = "This is not the history that the last clean audit found: it was rewritten."
            fold.fault("chain", message, mark.version)


def mark_of(fold: Fold) -> StreamMark:
    return StreamMark(fold.version, fold.hash or b"", dict(fold.chips), fold.bookmark)
