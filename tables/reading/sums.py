"""Sums over any period, read from the longest rollups that fit inside it.

What no rollup covers comes from its source: the period's edges, and the days that are not rolled
up yet. The result is therefore the same however far rolling up has got.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from django.db import connection

from ledger import clock
from tables.reading.rollups import ALL_TIME, SOURCE, Rollup, fetch

_TRIES = 3
_ROWS_AT_ONCE = 2000
_PROGRESS = "coalesce((SELECT {} FROM tables_rollupprogress WHERE id = 1), 0)"
VALID_UNTIL = f"{_PROGRESS.format('valid_until')} / {clock.DAY} * {clock.DAY}"
_REVISION = _PROGRESS.format("revision")


class Stretch(NamedTuple):
    span: int
    since: int
    until: int


class Sums(NamedTuple):
    """A question to put to a rollup. Its rows hold the `keys`, and then the `amounts`."""

    rollup: Rollup
    keys: Sequence[str]
    amounts: Sequence[str]
    since: int = 0
    until: int = ALL_TIME
    only: Mapping[str, Sequence[str | int]] = {}  # The values that a column may have.
    # With a step, the key `start` is each row's time, rounded down to a multiple of the step.
    step: int = ALL_TIME
    around: str = "{sums}"  # A query in which to put the sums, such as one that sorts them.

    def read(self) -> Iterator[tuple[Any, ...]]:
        for tries_left in reversed(range(_TRIES)):
            # The last try reads only the source rows, so a change to the rollups cannot spoil it.
            revision, stretches = self._plan() if tries_left else (None, self._unrolled(0))
            with connection.chunked_cursor() as cursor:
                cursor.execute(*self._query(stretches))
                rows = cursor.fetchmany(_ROWS_AT_ONCE)
                # If the rollups moved on since the plan was made, a day could be counted twice.
                if revision is not None and fetch(f"SELECT {_REVISION}") != [(revision,)]:
                    continue
                while rows:
                    yield from rows
                    rows = cursor.fetchmany(_ROWS_AT_ONCE)
                return

    def _plan(self) -> tuple[int, list[Stretch]]:
        rollup = self.rollup
        last_summed = (
            f"(SELECT max(start) FROM {rollup.model._meta.db_table} WHERE span = {rollup.spans[0]})"
        )
        [(revision, valid_until, first, last)] = fetch(
            f"SELECT {_REVISION}, {VALID_UNTIL}, {rollup.first_start(SOURCE, 0)}, {last_summed}"
        )
        since, until = max(self.since, 0), min(self.until, valid_until)
        if since >= until:
            return revision, self._unrolled(0)
        # The period is widened where there is nothing outside it, so that fewer and longer rollups
        # cover it.
        if since <= (first or 0):
            since = 0
        if until == valid_until > (last or 0):
            until = ALL_TIME
        spans = [span for span in rollup.spans if span <= self.step]
        return revision, [*_cover(since, until, spans), *self._unrolled(valid_until)]

    def _unrolled(self, valid_until: int) -> list[Stretch]:
        return [Stretch(SOURCE, max(self.since, valid_until), self.until)]

    def _query(self, stretches: Sequence[Stretch]) -> tuple[str, list[str | int]]:
        columns = dict.fromkeys([*self.keys, *self.amounts, *self.only])
        union = " UNION ALL ".join(self.rollup.rows(*stretch, columns) for stretch in stretches)
        stepped = f"start / {self.step:d} * {self.step:d} AS start"
        listed = ", ".join(stepped if name == "start" else f'"{name}"' for name in columns)
        conditions = [
            f'"{name}" IN ({", ".join(["%s"] * len(values))})' for name, values in self.only.items()
        ]
        rows = f"SELECT {listed} FROM ({union}) every WHERE {' AND '.join(conditions) or 'true'}"
        sums = self.rollup.summing(rows, self.keys, self.amounts)
        parameters = [value for values in self.only.values() for value in values]
        return self.around.format(sums=sums), parameters


def _cover(since: int, until: int, spans: Sequence[int]) -> Iterator[Stretch]:
    """Covers a range with the longest span that fits, and each end that is left with the rest."""
    if since >= until:
        return
    if not spans:
        yield Stretch(SOURCE, since, until)
        return
    *shorter, span = spans
    first, end = since + -since % span, until - until % span
    if first >= end:
        yield from _cover(since, until, shorter)
        return
    yield from _cover(since, first, shorter)
    yield Stretch(span, first, end)
    yield from _cover(end, until, shorter)
