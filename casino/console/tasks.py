"""The console's Celery tasks."""

from celery import shared_task

from casino.console.alarms import send_due


@shared_task
def send_alerts() -> None:
    send_due()
