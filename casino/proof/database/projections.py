"""Which rows belong to which stream, and where they differ from what a fold gives."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple

import msgspec
from django.db import connection
from django.db.models import BinaryField

from casino.proof.checks.findings import MOST_LISTED, Findings, field_text
from casino.proof.checks.fold import Fold
from ledger import sql
from ledger.codec import require_plain_keys
from ledger.models import Head, NotableEvent, Row, Stack, Transfer, Wallet
from ledger.sql import Values
from ledger.wallets.state import Terms
from tables import models
from tables.blackjack.rules import Rules
from tables.models import table_states
from tables.rooms.state import Room
from tables.streams.casino import CASINO
from tables.streams.table import QUARTER_HOUR, TableStream

# For each column that rises as a stream grows, the value below which its rows are final.
Edges = Mapping[str, int]
# These columns hold JSON, and are compared as values because releases spell it differently.
_SHAPES: dict[tuple[type[Row], str], Any] = {
    (models.Game, "rules"): Rules,
    (models.Room, "state"): Room,
    (models.Table, "state"): table_states.Stored,
    (Wallet, "terms"): Terms,
}


class Projection:
    def __init__(
        self,
        model: type[Row],
        prefix: str,
        owner: str = "",
        position: str = "",
        *,
        is_rewritten: bool = False,
    ) -> None:
        """A row's stream is named `prefix` plus its `owner` column.

        Any event may change a row that `is_rewritten`, so those are compared only at the stream's
        end, as its head is. Such a stream must leave no bookmark.
        """
        self.is_rewritten = is_rewritten
        self.model, self.prefix, self.owner, self.position = model, prefix, owner, position
        self.table = model._meta.db_table
        self.is_head = issubclass(model, Head)

    @cached_property
    def columns(self) -> list[str]:
        return [str(field.column) for field in sql.columns(self.model)]

    @cached_property
    def key_columns(self) -> list[str]:
        return [str(field.column) for field in self.model._meta.pk_fields]

    @cached_property
    def key(self) -> Callable[[Values], object]:
        return itemgetter(*map(self.columns.index, self.key_columns))

    @property
    def stream_sql(self) -> str:
        return f"""'{self.prefix}' || "{self.owner}\"""" if self.owner else f"'{self.prefix}'"

    @property
    def stamp_sql(self) -> str:
        """A row as one text. A table's or a room's state is left out, because it is long."""
        as_hex = "hex({})" if connection.vendor == "sqlite" else "encode({}, 'hex')"
        texts = [
            (as_hex if isinstance(field, BinaryField) else "CAST({} AS TEXT)").format(
                f'"{field.column}"'
            )
            for field in sql.columns(self.model)
            if field.column != "state"
        ]
        return " || ' ' || ".join(f"coalesce({text}, '')" for text in texts)

    def stream_of(self, row: Values) -> str:
        return f"{self.prefix}{row[self.columns.index(self.owner)] if self.owner else ''}"

    def differing(self, due: Values, stored: Values) -> list[tuple[str, Any, Any]]:
        """Each column in which two rows differ, with both of its values."""
        return [
            (column, ours, theirs)
            for column, ours, theirs in zip(self.columns, due, stored, strict=True)
            if not _agree(_SHAPES.get((self.model, column)), ours, theirs)
        ]

    def owners_among(self, folds: Sequence[Fold]) -> list[str | int]:
        known = [fold.name for fold in folds if fold.stream or not self.prefix]
        keys = [name.removeprefix(self.prefix) for name in known if name.startswith(self.prefix)]
        return [int(key) if self.prefix == "wallet:" else key for key in keys]

    def select(self, condition: str, keys: Sequence[object] | None) -> list[Values]:
        names = ", ".join(f'"{column}"' for column in self.columns)
        return sql.select(f"SELECT {names} FROM {self.table} WHERE {condition}", keys)


def _agree(shape: Any, due: Any, stored: Any) -> bool:
    if due == stored or shape is None or not isinstance(stored, str):
        return bool(due == stored)
    if shape is table_states.Stored and table_states.is_of_another_version(stored):
        return True  # This column may differ, because every reader folds the round again instead.
    try:
        value = msgspec.json.decode(stored, type=shape)
        require_plain_keys(stored, value)
    except (msgspec.DecodeError, RecursionError):
        return False
    return bool(value == msgspec.json.decode(due, type=shape))


CASINO_ROW = Projection(models.Casino, CASINO)
ACCEPTED_COMMANDS = Projection(models.AcceptedCommand, "table:", "table")
PROJECTIONS = (
    CASINO_ROW,
    Projection(models.Game, "game:", "name"),
    Projection(models.Room, "room:", "id"),
    Projection(models.Member, "room:", "room_id", is_rewritten=True),
    Projection(models.Table, "table:", "id"),
    Projection(Wallet, "wallet:", "player_id"),
    Projection(Stack, "stack:", "id"),
    Projection(Transfer, "wallet:", "player_id", "version"),
    Projection(NotableEvent, "", "stream", "version"),
    Projection(models.Round, "table:", "table", "number"),
    Projection(models.Seat, "table:", "table", "number"),
    Projection(models.Total, "table:", "table", "quarter"),
    ACCEPTED_COMMANDS,
)
HEADS = [projection for projection in PROJECTIONS if projection.is_head]


class Difference(NamedTuple):
    projection: Projection
    due: Values | None  # None for a stray row.
    stored: Values | None  # None for a missing row.

    @property
    def stream(self) -> str:
        return self.projection.stream_of(self.due or self.stored or ())

    @property
    def values(self) -> dict[str, Any]:
        return dict(zip(self.projection.columns, self.due or self.stored or (), strict=True))

    @property
    def is_only_outdated(self) -> bool:
        due, stored = self.due, self.stored
        return bool(due and stored and not self.projection.differing(due, stored))

    def __str__(self) -> str:
        projection, values = self.projection, self.values
        key = ", ".join(f"{column}={values[column]!r}" for column in projection.key_columns)
        row = f"The row of {projection.table} with {key}"
        if self.due is None or self.stored is None:
            return f"{row} {'is missing' if self.stored is None else 'follows from no event'}."
        parts = [
            f"{column} {field_text(column, stored)} where the events give {field_text(column, due)}"
            if isinstance(due, int)
            else f"another {column} than the events give"
            for column, due, stored in projection.differing(self.due, self.stored)
        ]
        return f"{row} has {', and '.join(parts)}."


def report(found: Sequence[Difference], findings: Findings) -> None:
    for each in found[:MOST_LISTED]:
        values = each.values
        version = values.get("version", values.get("last_version"))
        round = values.get("number") if each.projection.position == "number" else None
        place = [value if isinstance(value, int) else None for value in (version, round)]
        findings.fault("projection", str(each), each.stream, *place)
    findings.fault_count += len(found[MOST_LISTED:])


def edges_of(fold: Fold) -> Edges:
    stream = fold.stream
    if stream is None:
        return {}
    rounds = stream.state.last_round if isinstance(stream, TableStream) else 0
    quarter = stream.at - stream.at % QUARTER_HOUR
    return {"version": stream.version + 1, "number": rounds + 1, "quarter": quarter}


def differences(
    folds: Sequence[Fold], since: Edges | None, until: Edges | None, *, outdated: bool = False
) -> Iterator[Difference]:
    """Compares the rows between two sets of edges. Heads are compared only with no `until`.

    With `outdated`, it also gives the rows that are right but spelled as an earlier release wrote
    them.
    """
    for projection in PROJECTIONS:
        owners = projection.owners_among(folds)
        if not owners or (until and (projection.is_head or projection.is_rewritten)):
            continue
        due = {projection.key(row): row for fold in folds for row in _rows(fold, projection, until)}
        for row in _stored(projection, owners, list(due), since, until):
            wanted = due.pop(projection.key(row), None)
            if wanted is None or (
                wanted != row and (outdated or projection.differing(wanted, row))
            ):
                yield Difference(projection, wanted, row)
        for row in due.values():
            yield Difference(projection, row, None)


def running_sums(fold: Fold) -> dict[type[Row], dict[Values, Values]]:
    """The fold's sums that later events may add to, such as the totals of this quarter-hour."""
    edges = edges_of(fold)
    return {
        projection.model: {
            key: amounts for key, amounts in sums.items() if not _is_past(projection, key, edges)
        }
        for projection in PROJECTIONS
        if (sums := fold.writes.sums.get(projection.model))
    }


def forget_rows(fold: Fold) -> None:
    running = running_sums(fold)
    rows = fold.writes.rows
    kept = {each.model: rows.get(each.model, []) for each in PROJECTIONS if each.is_rewritten}
    fold.drop_rows()
    fold.writes.rows.update(kept)
    fold.writes.sums.update(running)


def _rows(fold: Fold, projection: Projection, until: Edges | None) -> list[Values]:
    added = [
        key + amounts
        for key, amounts in fold.writes.sums.get(projection.model, {}).items()
        if not until or _is_past(projection, key, until)
    ]
    return fold.writes.rows.get(projection.model, added)


def _is_past(projection: Projection, key: Values, until: Edges) -> bool:
    return bool(key[projection.columns.index(projection.position)] < until[projection.position])


def _stored(
    projection: Projection,
    owners: Sequence[object],
    keys: Sequence[object],
    since: Edges | None,
    until: Edges | None,
) -> list[Values]:
    if projection is CASINO_ROW:
        return projection.select("true", None)
    if projection is ACCEPTED_COMMANDS:
        # No index finds these rows by table, so `stray_accepted_commands` looks for the strays.
        return projection.select("key {keys}", keys) if keys else []
    conditions = [f'"{projection.owner}" {{keys}}']
    for edges, comparison in ((since, ">="), (until, "<")):
        if edges and projection.position:
            conditions.append(f"{projection.position} {comparison} {edges[projection.position]:d}")
    return projection.select(" AND ".join(conditions), owners)
