"""Checks and repairs the rollups.

Each rollup's shortest span is compared with its source, which the rest of an audit compares with
the events, and each longer span with the one before it.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from django.db import DataError, OperationalError, connection, transaction
from django.db.models import F

from casino.proof.checks.findings import Findings
from ledger import clock
from tables.models import OwedAtMidnight, RollupProgress
from tables.reading.rollups import ALL_TIME, ROLLUPS, SOURCE, Rollup, fetch, first_of
from tables.reading.sums import VALID_UNTIL
from tables.writing.pacing import giving_way
from tables.writing.rolling_up import roll_up

_FLOAT_TOLERANCE = 1e-9  # Very large sums of squares depend on the order in which they are added.


class _Block(NamedTuple):
    """The rows of one span that start in a range, which is a day or else the span itself."""

    rollup: Rollup
    span: int
    finer: int
    since: int
    until: int

    @property
    def due(self) -> str:
        return self.rollup.summed_into(self.span, self.finer, self.since, self.until)

    def is_wrong(self) -> bool:
        """Uses one statement, so that play and rolling up cannot change one side halfway."""
        rollup = self.rollup
        stored = rollup.rows(
            self.span, self.since, self.until, ["start", *rollup.keys, *rollup.amounts]
        )
        keys = ", ".join(f'"{name}"' for name in ["start", *rollup.keys])
        differences = ["sum(side) <> 0"] + [
            f"abs(sum(side * {name})) > {_FLOAT_TOLERANCE} * min(abs({name}))"
            if name in rollup.floats
            else f"min({name}) <> max({name})"
            for name in rollup.amounts
        ]
        # No report reads the sums of a day that is waiting to be rolled up again.
        in_use = f"start < {VALID_UNTIL}" if self.finer == SOURCE else "true"
        query = (
            f"SELECT 1 FROM (SELECT 1 AS side, * FROM ({self.due}) due"
            f" UNION ALL SELECT -1, * FROM ({stored}) kept) sides WHERE {in_use}"
            f" GROUP BY {keys} HAVING {' OR '.join(differences)} LIMIT 1"
        )
        try:
            return bool(fetch(query))
        except (DataError, OperationalError) as error:
            if isinstance(error, DataError) or "integer overflow" in str(error):
                return True  # Only forged rows add up to more than a column can hold.
            raise

    def rewrite(self) -> None:
        table = self.rollup.model._meta.db_table
        columns = ", ".join(f'"{name}"' for name in [*self.rollup.keys, *self.rollup.amounts])
        with giving_way(), transaction.atomic(), connection.cursor() as cursor:
            # Raising the revision takes the lock of the task that rolls up days, and makes that
            # task discard the sums that it is working on.
            RollupProgress.objects.update(revision=F("revision") + 1)
            self.rollup.model._default_manager.filter(
                span=self.span, start__gte=self.since, start__lt=self.until
            ).delete()
            cursor.execute(
                f"INSERT INTO {table} (span, start, {columns})"
                f" SELECT {self.span:d}, * FROM ({self.due}) due"
            )

    def __str__(self) -> str:
        days, first = (self.until - self.since) // clock.DAY, clock.to_datetime(self.since).date()
        period = f"the UTC day {first}" if days == 1 else f"the {days} UTC days from {first}"
        return (
            f"The sums in {self.rollup.model._meta.db_table} for "
            f"{'all time' if self.span == ALL_TIME else period} are not those of the rows they sum."
        )


def check_rollups(findings: Findings, days: Collection[int] | None = None) -> None:
    """With `days`, counted from 1970 in UTC, it checks only the sums that hold any of them."""
    for block in _wrong_blocks(days):
        findings.fault("projection", str(block))


def repair_rollups(corrections: Findings) -> None:
    """Call it once the other projections are right, since the rollups are summed from those."""
    for block in _wrong_blocks(None):
        block.rewrite()
        corrections.fault("projection", str(block))
    roll_up()
    OwedAtMidnight.objects.all().delete()  # Any of these sums may have come from a damaged row.


def _wrong_blocks(days: Collection[int] | None) -> Iterator[_Block]:
    """Shorter spans come first, so that a repair of one is seen when the next is checked."""
    for rollup in ROLLUPS:
        for finer, span in pairwise((SOURCE, *rollup.spans)):
            length = max(span, clock.DAY)
            starts: Iterable[int] = _starts_with_rows(rollup, (finer, span), length)
            if days is not None:
                starts = sorted({day * clock.DAY // length * length for day in days})
            blocks = (_Block(rollup, span, finer, start, start + length) for start in starts)
            yield from filter(_Block.is_wrong, blocks)


def _starts_with_rows(rollup: Rollup, spans: tuple[int, int], length: int) -> Iterator[int]:
    since = 0
    while (found := first_of(*[rollup.first_start(span, since) for span in spans])) is not None:
        yield found // length * length
        since = (found // length + 1) * length
