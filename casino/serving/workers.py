"""A real Celery worker for each queue, and beat, as threads of this process."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from celery.beat import Scheduler, Service
from django.conf import settings
from django.db import Error, close_old_connections

from casino.celery import (
    ALERTS_QUEUE,
    AUDIT_QUEUE,
    BOTS_QUEUE,
    CLOCK_QUEUE,
    JOBS_QUEUE,
    MAIL_QUEUE,
    WEBHOOKS_QUEUE,
    WEBHOOKS_SCHEDULE,
    make_app,
)
from casino.proof.parallel import core_count
from casino.settings.addresses import mail_is_on
from ledger import feed
from ledger.models import FeedReader

log = logging.getLogger(__name__)

_LEAST_CLOCK_STEP_SECONDS = 0.1


def start() -> None:
    """The threads end with the process. Every task is safe to cut short and to run again."""
    # Sweeps are meant to expire when a worker is behind, so Celery need not warn about each one.
    logging.getLogger("celery.worker.request").setLevel(logging.ERROR)
    queues = [CLOCK_QUEUE, BOTS_QUEUE, JOBS_QUEUE, *([ALERTS_QUEUE] if settings.ALERT_URL else [])]
    if mail_is_on():
        queues.append(MAIL_QUEUE)
    if settings.REDIS_URL:
        queues += [AUDIT_QUEUE] * core_count()  # Each of these workers keeps one child busy.
    for queue in queues:
        _start_thread(queue, partial(_work, queue))
    _start_thread("beat", _beat)
    threading.Thread(target=_work_on_webhooks, name=WEBHOOKS_QUEUE, daemon=True).start()


def _start_thread(name: str, run: Callable[[], None]) -> None:
    threading.Thread(target=_keep_running, args=[run], name=name, daemon=True).start()


def _work_on_webhooks() -> None:
    """Until the site has a webhook, there is no worker and no beat for it."""
    while not _has_webhook():
        time.sleep(1)
    _start_thread("beat for webhooks", partial(_beat, WEBHOOKS_SCHEDULE))
    _keep_running(partial(_work, WEBHOOKS_QUEUE))


def _has_webhook() -> bool:
    with suppress(Error):  # The other workers log an outage.
        close_old_connections()
        return FeedReader.objects.filter(name__startswith=feed.WEBHOOK_READER).exists()
    return False


def _keep_running(run: Callable[[], None]) -> None:
    while True:
        try:
            run()
        except Exception as error:
            log.error(
                "Celery's %s stopped, and restarts: %s", threading.current_thread().name, error
            )
        time.sleep(1)


def _work(queue: str) -> None:
    # Each worker needs its own app, because Celery stores a worker's queues on the app.
    app = make_app()
    app.set_current()
    app.WorkController(
        queues=[queue],
        pool_cls="solo",
        concurrency=1,
        use_eventloop=False,  # Celery allows only one event loop in a process.
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    ).start()


class _PunctualScheduler(Scheduler):
    _wall_offset = float("-inf")  # The wall clock less the monotonic one, at the last tick.

    def tick(self, *arguments: Any, **options: Any) -> Any:
        """Celery goes by the wall clock, so when that is set back, the schedule must follow."""
        offset = time.time() - time.monotonic()
        before, self._wall_offset = self._wall_offset, offset
        if offset < before - _LEAST_CLOCK_STEP_SECONDS:
            step = timedelta(seconds=offset - before)
            for entry in self.schedule.values():
                entry.last_run_at = entry.last_run_at and entry.last_run_at + step
            self.populate_heap()
        return super().tick(*arguments, **options)

    def schedules_equal(self, old_schedules: object, new_schedules: object) -> bool:
        """The schedule never changes, so no tick need compare every entry with its copy."""
        return True

    def adjust(self, n: float, drift: float = 0) -> float:
        """Celery would wake 10 ms early and spin, which at five sweeps a second is 5% of a core."""
        return n


def _beat(schedule: dict[str, Any] | None = None) -> None:
    app = make_app()
    app.conf.beat_schedule = schedule or app.conf.beat_schedule
    app.set_current()
    Service(app, max_interval=1, scheduler_cls=_PunctualScheduler).start()
