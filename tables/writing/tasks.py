"""The Celery tasks that act on tables' deadlines, and roll up past days.

Deadlines are stored in the tables' rows, so a task that runs twice or late finds nothing to do.
"""

import logging

from celery import shared_task
from django.db import connection

from ledger import clock
from tables.models import Incident, SetAside
from tables.models.table_states import decode_state
from tables.writing import writer
from tables.writing.batch import BATCH_LIMIT
from tables.writing.floor import CLOCK_SKEW, Directives, started_ahead
from tables.writing.messages import TABLE_FAILED, Request
from tables.writing.rolling_up import roll_up

log = logging.getLogger(__name__)

SWEEP_LIMIT = 4096
TASK_EXPIRY_SECONDS = 2
FAILURES_BEFORE_SETTING_ASIDE = 3
SET_ASIDE_FOR = clock.MINUTE
DAYS_ROLLED_UP_AT_ONCE = 64  # After this many, the other jobs get their turn.
_NOT_SET_ASIDE = 'id NOT IN (SELECT "table" FROM tables_setaside WHERE retry_at BETWEEN %s AND %s)'


def due_tables(now: int) -> list[str]:
    with connection.cursor() as cursor:  # This is plain SQL because it runs five times a second.
        cursor.execute(
            f"SELECT id FROM tables_table WHERE deadline <= %s AND {_NOT_SET_ASIDE}"
            " ORDER BY deadline LIMIT %s",
            [now, *clock.not_passed(SET_ASIDE_FOR, now, ends=True), SWEEP_LIMIT],
        )
        return [table for (table,) in cursor.fetchall()]


def tables_started_ahead(now: int) -> list[str]:
    """The tables whose deadline was set before the clock went back."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT id, version, state FROM tables_table"
            f" WHERE deadline > %s AND at > %s AND {_NOT_SET_ASIDE}",
            [now, now + CLOCK_SKEW, *clock.not_passed(SET_ASIDE_FOR, now, ends=True)],
        )
        dated_ahead = [decode_state(*row) for row in cursor.fetchall()]
    return [table.id for table in dated_ahead if started_ahead(table, now)][:SWEEP_LIMIT]


def sweep_tables() -> None:
    """Sends the tables that are due to `act_on_deadlines`, a batch at a time."""
    now = beat_at = clock.now()
    if writer.running is None:
        beat_at = Directives.read().beat_at or now
    # Deadlines after the last heartbeat may have fallen while players could not act.
    due = due_tables(min(now, beat_at)) + tables_started_ahead(max(now, beat_at))
    for start in range(0, len(due), BATCH_LIMIT):
        some = due[start : start + BATCH_LIMIT]
        act_on_deadlines.apply_async((some,), expires=TASK_EXPIRY_SECONDS)


@shared_task
def act_on_deadlines(tables: list[str]) -> None:
    """Applies each table's deadline, which may stand, pass, close the bets or reshuffle."""
    # A table that is locked is left to the next sweep, so that the other clocks go on.
    results = writer.submit([Request(table) for table in tables], wait=False)
    refusals = {table: result.refusal for table, result in zip(tables, results, strict=True)}
    if SetAside.objects.exists():
        SetAside.objects.filter(
            table__in=[table for table in tables if not refusals[table]]
        ).delete()
    for table, refusal in refusals.items():
        if refusal == TABLE_FAILED:
            _count_failure(table)


def _count_failure(table: str) -> None:
    row, _ = SetAside.objects.get_or_create(table=table, defaults={"failures": 0, "retry_at": 0})
    row.failures += 1
    if row.failures >= FAILURES_BEFORE_SETTING_ASIDE:
        row.retry_at = clock.now() + SET_ASIDE_FOR
    row.save()
    if row.failures == FAILURES_BEFORE_SETTING_ASIDE:
        detail = "Its clock keeps failing, so it is tried once a minute. The log has the cause."
        log.error("Table %s is set aside. %s", table, detail)
        Incident.record("set_aside", table, detail)


@shared_task
def roll_up_past_days() -> None:
    roll_up(DAYS_ROLLED_UP_AT_ONCE)
