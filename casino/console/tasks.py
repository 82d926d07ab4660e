"""The console's Celery tasks."""

from celery import shared_task

from casino.console.alarms import send_due
from casino.console.queries import chips_owed


@shared_task
def send_alerts() -> None:
    send_due()


@shared_task
def store_chips_owed() -> None:
    chips_owed.store_one_midnight()
