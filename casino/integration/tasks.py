"""The Celery task that sends webhooks."""

from celery import shared_task


@shared_task
def send_webhooks() -> None:
    # aiohttp is slow to load, so only a site that has a webhook pays for it.
    from casino.integration.webhooks.sending import sender

    sender().take_turn()
