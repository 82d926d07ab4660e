"""Deletes what is no longer needed, in short transactions beside play.

To bound a table, add a rule here and a row to the manual's page on what is kept.

Anything that proof or accountability needs has no rule, and is kept for ever. Tidying can be late,
so nothing may rely on it to end access: check an expiry where the thing is used.
"""

import time
from collections.abc import Callable
from typing import Any, TypeAlias

from axes.models import AccessAttempt
from celery import shared_task
from django.contrib.sessions.models import Session
from django.db.models import DateField, Max, QuerySet

from casino.accounts.models import Submission
from casino.console.access.failures import SIGN_IN_FAILED
from casino.console.models import Alert, LogEntry, Look
from casino.integration.feed import numbering
from casino.integration.models import Delivery
from casino.models import DailyHand, DailyResult, LastRun
from casino.proof.models import AuditRun
from ledger import clock
from ledger.models import FeedItem
from tables.coaching import returns, stored_odds
from tables.models import ApiToken, AttemptCount, Incident, LateCommand, Review, StoredChoices
from tables.writing.floor import Directives
from tables.writing.pacing import delete_in_steps

Rows: TypeAlias = QuerySet[Any]
# A rule returns the rows that may be deleted now.
Rule: TypeAlias = Callable[[], Rows]

LOG_ROWS_KEPT = 100_000
CLOCK_TRUSTED_AFTER = clock.HOUR


def older_than(days: int, rows: Rows, column: str, unit: int = 1) -> Rule:
    """A rule for rows older than `days`, as of the latest time that can be trusted.

    `column` holds dates, or times in `unit`s of microseconds. It needs an index if the rows are
    many.
    """

    def expired() -> Rows:
        if (now := _trusted_time()) is None:
            return rows.none()
        oldest = now - days * clock.DAY
        field = rows.query.clone().resolve_ref(column).output_field
        limit = clock.to_datetime(oldest) if isinstance(field, DateField) else oldest // unit
        return rows.filter(**{f"{column}__lt": limit})

    return expired


def all_but_the_latest(rows: Rows) -> Rule:
    def surplus() -> Rows:
        newest = rows.aggregate(newest=Max("id"))["newest"] or 0
        return rows.filter(id__lte=newest - LOG_ROWS_KEPT)

    return surplus


def clock_is_trusted() -> bool:
    """Whether the clock has run steadily, since one that jumped ahead makes every row look old."""
    directives, now = Directives.read(), clock.now()
    return not directives.is_down(now) and now - (directives.up_since or 0) > CLOCK_TRUSTED_AFTER


def _trusted_time() -> int | None:
    """The time now, if the clock has run steadily.

    A site that is never up for that long uses the time of its last tidying, once that is well past.
    """
    if clock_is_trusted():
        return clock.now()
    last = LastRun.latest_of(LastRun.Job.TIDYING)
    return last if last and clock.now() - last > CLOCK_TRUSTED_AFTER else None


# Anyone can cause these rows at any rate, so they cannot wait for the night.
EVERY_MINUTE: list[Rule] = [
    all_but_the_latest(AttemptCount.objects.all()),
    older_than(1, AttemptCount.objects.all(), "since"),
    all_but_the_latest(LateCommand.objects.all()),
    all_but_the_latest(Incident.objects.filter(kind=SIGN_IN_FAILED)),
    all_but_the_latest(Delivery.objects.filter(state=Delivery.State.DELIVERED)),
    older_than(0, Session.objects.all(), "expire_date"),
]

# An audit that failed, or that a member of staff started, is part of the record.
_ROUTINE_AUDITS = AuditRun.objects.filter(started_by=None).exclude(result=AuditRun.Result.FAILED)

NIGHTLY: list[Rule] = [
    older_than(1, AccessAttempt.objects.all(), "attempt_time"),
    older_than(30, DailyHand.objects.all(), "day"),
    older_than(30, DailyResult.objects.all(), "day"),
    older_than(30, StoredChoices.objects.all(), "stored_at"),
    older_than(30, Review.objects.all(), "stored_at"),
    # A sent alert must be kept for longer than OLDEST_ALARM_SENT, or its alarm would be sent again.
    older_than(30, Alert.objects.filter(due_at=None), "alarm__at"),
    older_than(30, Alert.objects.all(), "day"),
    older_than(30, FeedItem.objects.all(), "at"),
    older_than(30, Delivery.objects.filter(due_at=None), "queued_at"),
    older_than(0, ApiToken.objects.all(), "expires_at"),
    older_than(90, Submission.objects.all(), "sent_at"),
    older_than(400, Look.objects.all(), "hour", unit=clock.HOUR),
    older_than(400, LogEntry.objects.filter(kind=LogEntry.Kind.SESSION_GIVEN), "at"),
    older_than(400, LogEntry.objects.filter(kind=LogEntry.Kind.SIGNED_OUT), "at"),
    older_than(400, _ROUTINE_AUDITS, "started_at"),
    lambda: stored_odds.rows_for_none_of(returns.rules_by_version().values()),
]


# Checkpoints wait in the same queue, so a long job stops after this and takes another turn.
SECONDS_PER_TURN = 5


@shared_task
def tidy_logs() -> None:
    turn_ends = time.monotonic() + SECONDS_PER_TURN
    for rule in EVERY_MINUTE:
        if not delete_in_steps(rule(), turn_ends):
            break  # The next minute's task deletes whatever is left.
    # The feed's items are numbered when someone reads them, and only numbered ones are tidied.
    # Numbering them here keeps an unread feed from growing for ever.
    numbering.number_all(SECONDS_PER_TURN)


def tidy() -> None:
    for rule in NIGHTLY:
        delete_in_steps(rule())
