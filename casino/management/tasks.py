"""Runs the daily jobs that are overdue, so that a site which is off at night still does them.

A worker claims a job by setting `held_until` in its row, and keeps moving that time forward. If the
worker is killed, that time passes and the job starts again, so every job must be safe to cut short.
"""

import logging
from collections.abc import Callable
from datetime import datetime, time, timedelta
from typing import NamedTuple

from celery import shared_task
from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from casino.management import backups
from casino.models import BACKUP_STALE_AFTER, LastRun
from casino.proof import tasks as proof
from casino.proof.parallel import heartbeat, in_background
from casino.tidying.tasks import clock_is_trusted, tidy
from ledger import clock
from tables.models import Incident

log = logging.getLogger(__name__)

Job = LastRun.Job

HELD_FOR = 30 * clock.SECOND
RETRY_AFTER = 15 * clock.MINUTE
_RENEWAL_SECONDS = 5


class _Daily(NamedTuple):
    job: Job
    hour: time  # The job is due from this time, in the site's zone.
    work: Callable[[], bool | None]  # It returns False if it must be tried again later.


def _schedule() -> list[_Daily]:
    """The jobs that this site uses, in the order in which overdue ones run."""
    every = [
        _Daily(Job.BACKUP, time(3), backups.save_daily),
        _Daily(Job.TIDYING, time(3, 30), tidy),
        _Daily(Job.CHECKPOINT, time(3, 55), proof.checkpoint_every_stream),
        _Daily(Job.AUDIT, time(4), proof.nightly_audit),
        _Daily(Job.PACKING, time(5, 30), proof.nightly_packing),
    ]
    optional = {Job.BACKUP: settings.BACKUP_DIR, Job.PACKING: settings.PACK_AFTER_DAYS}
    return [daily for daily in every if optional.get(daily.job, True)]


@shared_task
def start_daily_jobs() -> None:
    schedule, stored = _schedule(), set(LastRun.objects.values_list("job", flat=True))
    new = [LastRun(each.job, added_at=clock.now()) for each in schedule if each.job not in stored]
    LastRun.objects.bulk_create(new, ignore_conflicts=True)
    if any(_if_overdue(daily).exists() for daily in schedule):
        in_background(run_overdue)
    _report_stale_backup()


def run_overdue() -> None:
    for daily in _schedule():
        # If several workers get this far, the update succeeds for only one.
        if _if_overdue(daily).update(held_until=clock.now() + HELD_FOR):
            _run(daily.job, daily.work)


def _if_overdue(daily: _Daily) -> QuerySet[LastRun]:
    """The job's row, if the job may start. Times from a clock that was ahead are ignored."""
    job, hour, now = daily.job, daily.hour, clock.now()
    local = timezone.localtime(clock.to_datetime(now), timezone.get_default_timezone())
    day = local.date() - timedelta(days=local.time() < hour)
    # When summer time skips or repeats the job's hour, that hour may seem to be still ahead.
    due_at = clock.from_datetime(datetime.combine(day, hour, local.tzinfo))
    due_at -= clock.DAY * (due_at > now)
    row = LastRun.objects.filter(job=job).exclude(finished_at__range=(due_at, now + clock.HOUR))
    return row.exclude(held_until__range=clock.not_passed(RETRY_AFTER, now, ends=True))


def _run(job: Job, work: Callable[[], bool | None]) -> None:
    try:
        with heartbeat(_RENEWAL_SECONDS, lambda: _hold(job, HELD_FOR)):
            is_done = work() is not False
    except Exception as error:
        is_done = False
        log.exception("The daily %s failed.", job)
        detail = f"The daily {job} failed, and is tried again every 15 minutes: {error}"
        Incident.report_once("daily_job_failed", job, detail)
    if is_done:
        LastRun.record(job)
    else:
        _hold(job, RETRY_AFTER)


def _hold(job: Job, duration: int) -> None:
    LastRun.objects.filter(job=job).update(held_until=clock.now() + duration)


def _report_stale_backup() -> None:
    """Catches a backup that hangs or is always killed, and so never reports a failure itself.

    A site that has just started is given an hour to catch up. Before the first backup, the time is
    counted from when backups were turned on.
    """
    if settings.BACKUP_DIR and clock_is_trusted():
        last = LastRun.latest_of(Job.BACKUP) or LastRun.objects.get(job=Job.BACKUP).added_at
        if clock.has_passed(BACKUP_STALE_AFTER, last, clock.now()):
            hours = BACKUP_STALE_AFTER // clock.HOUR
            detail = f"No backup has reached {settings.BACKUP_DIR} in the last {hours} hours."
            Incident.report_once("backup_overdue", "", detail)
