import asyncio
from contextlib import ExitStack
from io import StringIO

import pytest
from django.core.management import call_command
from django.db import connections

from casino.integration.webhooks import posting, sending
from ledger import clock, feed
from tests.support.webhook_receiver import WebhookReceiver


@pytest.fixture
def command(db, settings, ready_database):
    """Runs `casino webhook` on the test's database, and returns what it printed."""
    settings.DATA_DIR.mkdir(parents=True, exist_ok=True)

    def run(*arguments):
        call_command("webhook", *map(str, arguments), stdout=(printed := StringIO()))
        return printed.getvalue()

    return run


@pytest.fixture
def new_receiver(command):
    with ExitStack() as receivers:

        def new():
            receiver = receivers.enter_context(WebhookReceiver())
            receiver.secret = command(receiver.url)
            return receiver

        yield new


@pytest.fixture
def receiver(new_receiver):
    return new_receiver()


@pytest.fixture
def new_sender(db, monkeypatch):
    monkeypatch.setattr(sending, "STEP_SECONDS", 0.005)
    # No turn, request or idle connection runs out of time, however slow the machine is.
    monkeypatch.setattr(sending, "LONGEST_TURN_SECONDS", 120)
    for name in ("TIME_LIMIT_SECONDS", "_KEEP_ALIVE_SECONDS"):
        monkeypatch.setattr(posting, name, 120)
    # Once a browser test has run, Playwright holds this thread's event loop. A sender runs its own.
    # Django keeps its connections elsewhere while a loop runs, so the test's is carried over.
    held, database = asyncio._get_running_loop(), connections["default"]
    asyncio._set_running_loop(None)
    connections["default"] = database
    senders = []
    yield lambda: senders.append(sending.Sender()) or senders[-1]
    for sender in senders:
        sender.close()
    asyncio._set_running_loop(held)


@pytest.fixture
def sender(new_sender):
    return new_sender()


@pytest.fixture
def publish(db):
    def some(count=1, kind="test"):
        for _ in range(count):
            feed.publish("alarm.raised", clock.now(), {"kind": kind})

    return some


@pytest.fixture
def wait(wait):
    """Takes the clock's own unit, in which the sender's delays are given."""
    return lambda microseconds: wait(microseconds / clock.SECOND, sweep=False)
