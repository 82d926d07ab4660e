"""A deadline is data; these tasks act on it. One that comes twice or late finds nothing to do."""

import logging

from celery import shared_task
from django.core.management import call_command
from django.db import connection
from django.db.models import Max

from ledger import clock
from tables.models import Incident, LateCommand, SetAside
from tables.writing import writer
from tables.writing.floor import Floor
from tables.writing.messages import TABLE_FAILED, Request

log = logging.getLogger(__name__)

SWEEP_LIMIT = 4096
TASK_EXPIRY_SECONDS = 2
FAILURES_BEFORE_SETTING_ASIDE = 3
SET_ASIDE_FOR = clock.MINUTE
LOG_ROWS_KEPT = 100_000


def due_tables(now: int) -> list[str]:
    with connection.cursor() as cursor:  # Plain SQL, since it runs five times a second.
        cursor.execute(
            "SELECT id FROM tables_table WHERE deadline <= %s AND id NOT IN"
            ' (SELECT "table" FROM tables_setaside WHERE retry_at > %s) ORDER BY deadline LIMIT %s',
            [now, now, SWEEP_LIMIT],
        )
        return [table for (table,) in cursor.fetchall()]


@shared_task
def sweep() -> None:
    now = clock.now()
    if writer.running is None:
        # Later deadlines may have fallen while no web process was up, and players could not act.
        now = min(now, Floor.read().beat_at or now)
    due = due_tables(now)
    for start in range(0, len(due), writer.BATCH_LIMIT):
        some = due[start : start + writer.BATCH_LIMIT]
        act_on_deadlines.apply_async((some,), expires=TASK_EXPIRY_SECONDS)


@shared_task
def act_on_deadlines(tables: list[str]) -> None:
    """Stands, passes, closes bets and reshuffles."""
    # A table that is locked is left to the next sweep, so that the other clocks go on.
    outcomes = writer.submit([Request(table) for table in tables], wait=False)
    refusals = {table: outcome.refusal for table, outcome in zip(tables, outcomes, strict=True)}
    if SetAside.objects.exists():
        SetAside.objects.filter(
            table__in=[table for table in tables if not refusals[table]]
        ).delete()
    for table, refusal in refusals.items():
        if refusal is TABLE_FAILED:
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
        Incident.objects.create(at=clock.now(), kind="set_aside", subject=table, detail=detail)


@shared_task
def trim_logs() -> None:
    """Keeps what is outside the ledger bounded."""
    # Strangers can cause these without end. They must never push out an alarm.
    for rows in (LateCommand.objects.all(), Incident.objects.filter(kind="sign_in_failed")):
        newest = rows.aggregate(newest=Max("id"))["newest"] or 0
        rows.filter(id__lte=newest - LOG_ROWS_KEPT).delete()
    call_command("clearsessions")
