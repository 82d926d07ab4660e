"""The console's Celery tasks."""

from celery import shared_task

from casino.console.access import looks
from casino.console.alarms.sending import send_due
from tables.writing.pacing import delete_in_steps
from tables.writing.tasks import clock_is_trusted


@shared_task
def send_alerts() -> None:
    send_due()


@shared_task
def trim_looks() -> None:
    if clock_is_trusted():
        delete_in_steps(looks.expired())
