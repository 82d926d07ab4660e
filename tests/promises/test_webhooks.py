"""Webhooks leave a running site, through real workers, for receivers on loopback."""

import signal

import pytest

from casino.integration.webhooks.courier import LEASE
from ledger import clock
from tests.support.services import Redis, until
from tests.support.webhook_receiver import WebhookReceiver

RAISE_ALARMS = """
from ledger import clock
from tables.models import Incident
for number in range(20):
    Incident.objects.create(at=clock.now(), kind="set_aside", subject=f"t{number}", detail="Stuck.")
"""


def test_a_site_without_redis_sends_to_a_webhook_that_is_added_while_it_runs(make_site):
    site = make_site()
    site.serve()
    with WebhookReceiver() as receiver:
        receiver.secret = site.run("webhook", receiver.url)
        site.python(RAISE_ALARMS)
        until(lambda: len(set(receiver.ids())) == 20)


@pytest.mark.postgresql_only
def test_items_in_the_hands_of_a_killed_worker_are_sent_by_the_next(make_site):
    redis = Redis()
    try:
        with WebhookReceiver() as receiver, WebhookReceiver() as hanging:
            site = make_site(REDIS_URL=redis.url)
            for each in (receiver, hanging):
                each.secret = site.run("webhook", each.url)
                each.answering.clear()
            site.spawn("worker")
            site.python(RAISE_ALARMS)
            until(lambda: receiver.posts and hanging.posts)
            site.stop()
            receiver.answer = lambda item: 500  # What the killed worker sent counts for nothing.
            receiver.answering.set()
            site.skip(LEASE // clock.SECOND)
            worker = site.spawn("worker")
            killed = len(receiver.posts)
            until(lambda: len(receiver.posts) > killed)
            receiver.answer = lambda item: 204
            site.skip(30)  # What it refused is now due again.
            until(lambda: len(set(receiver.ids())) == 20)
            worker.send_signal(signal.SIGINT)
            assert worker.wait(60) == 0  # The other receiver still has not answered.
    finally:
        redis.kill()
    assert "s3cret" not in site.log
    assert receiver.secret.strip() not in site.log
