"""What each rollup sums, and the SQL that reads one stretch of it or of its source.

The SQL is written by hand because the ORM cannot sum over a union.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db import connection, models

from ledger import clock, sql
from ledger.models import NotableEvent, Row
from tables.models import CashierRollup, GameRollup, PlayerRollup, Total
from tables.models.rollups import RollupRow
from tables.streams.table import QUARTER_HOUR

SOURCE = 0  # In place of a span, this stands for the rows that a rollup sums.
ALL_TIME = 2**20 * clock.DAY
DAY_SPANS = (clock.DAY, 8 * clock.DAY, 64 * clock.DAY)
# A player never changes between bot and person, so a rollup may store which they are.
_IS_BOT = "coalesce((SELECT is_bot FROM ledger_player WHERE id = player_id), false)"
_COMPUTED = {"is_bot": _IS_BOT, "events": "1"}


@dataclass(frozen=True)
class Rollup:
    model: type[RollupRow]
    spans: tuple[int, ...]  # Shortest first. Each is a multiple of the one before.
    source: type[Row]
    source_time: str
    source_filter: str = "true"

    @cached_property
    def keys(self) -> list[str]:
        """The columns that tell apart the rows of one span and start."""
        return [str(field.column) for field in self.model._meta.pk_fields[2:]]

    @cached_property
    def amounts(self) -> list[str]:
        """The columns that are summed. The first is a count, so it is 0 only for an empty sum."""
        return [str(field.column) for field in sql.columns(self.model)[2 + len(self.keys) :]]

    @cached_property
    def floats(self) -> set[str]:
        return {f.name for f in sql.columns(self.model) if isinstance(f, models.FloatField)}

    def rows(self, span: int, since: int, until: int, columns: Iterable[str]) -> str:
        """A SELECT of the rows that start in this range. Any row can give `start` and `is_bot`."""
        table, time = self._table_and_time(span)
        listed = ", ".join(f'{self._expression(span, name)} AS "{name}"' for name in columns)
        conditions = [self.source_filter if span == SOURCE else f"span = {span:d}"]
        if span == ALL_TIME and since == 0:
            # The index lists `start` before the player, so after a range of starts the database
            # could not use it to find one player.
            conditions.append("start = 0")
        else:
            conditions.append(f"{time} >= {since:d} AND {time} < {until:d}")
        return f"SELECT {listed} FROM {table} WHERE {' AND '.join(conditions)}"

    def summing(self, rows: str, keys: Sequence[str], amounts: Sequence[str]) -> str:
        """A SELECT of these keys and the sums of these amounts, over another SELECT."""
        grouped = [f'"{key}"' for key in keys]
        sums = [
            f"CAST(coalesce(sum({name}), 0) AS {self._type(name)}) AS {name}" for name in amounts
        ]
        grouping = f" GROUP BY {', '.join(grouped)}" if keys else ""
        return f"SELECT {', '.join(grouped + sums)} FROM ({rows}) summed{grouping}"

    def summed_into(self, span: int, finer: int, since: int, until: int) -> str:
        """A SELECT of the start, keys and amounts that rows of `span` get from finer ones."""
        columns = [*self.keys, *self.amounts]
        rows = self.rows(finer, since, until, ["start", *columns])
        listed = ", ".join(f'"{name}"' for name in columns)
        aligned = f"SELECT start / {span:d} * {span:d} AS start, {listed} FROM ({rows}) finer"
        return self.summing(aligned, ["start", *self.keys], self.amounts)

    def first_start(self, span: int, since: int) -> str:
        """A subquery for the time of the first row from `since` on, which is NULL without one."""
        table, time = self._table_and_time(span)
        own = "" if span == SOURCE else f" AND span = {span:d}"
        within = f"{time} >= {since:d} AND {time} < {ALL_TIME:d}"
        return f"(SELECT min({time}) FROM {table} WHERE {within}{own})"

    def _table_and_time(self, span: int) -> tuple[str, str]:
        if span == SOURCE:
            return self.source._meta.db_table, self.source_time
        return self.model._meta.db_table, "start"

    def _expression(self, span: int, name: str) -> str:
        if name == "start":
            return self._table_and_time(span)[1]
        if name in _COMPUTED and (span == SOURCE or name not in self.keys + self.amounts):
            return _COMPUTED[name]
        return f"CAST({name} AS {self._type(name)})" if name in self.floats else f'"{name}"'

    def _type(self, amount: str) -> str:
        return "double precision" if amount in self.floats else "bigint"


# A local day is seldom a UTC day, so a report by day needs the games' sums by the quarter-hour.
BY_GAME = Rollup(GameRollup, (QUARTER_HOUR, *DAY_SPANS, ALL_TIME), Total, "quarter")
BY_PLAYER = Rollup(PlayerRollup, (*DAY_SPANS, ALL_TIME), Total, "quarter")
BY_CASHIER = Rollup(CashierRollup, (*DAY_SPANS, ALL_TIME), NotableEvent, "at", "amount <> 0")
ROLLUPS = (BY_GAME, BY_PLAYER, BY_CASHIER)


def fetch(query: str) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(query)
        return list(cursor.fetchall())


def first_of(*subqueries: str) -> int | None:
    """The earliest of the times that `Rollup.first_start` finds."""
    [found] = fetch(f"SELECT {', '.join(subqueries)}")
    return min((int(time) for time in found if time is not None), default=None)
