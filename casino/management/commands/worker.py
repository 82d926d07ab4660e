import os
import signal
import time
from typing import Any

from django.conf import settings

from casino.console import alarms
from casino.management.base import CasinoCommand, unusable
from casino.management.installation import prepare_database
from casino.serving import workers
from tables.live.relay import Relay
from tables.writing import committing


class Command(CasinoCommand):
    help = "Runs the Celery worker with beat, against REDIS_URL. Safe to run several times."
    needs_database = False  # `handle` opens the database itself, once REDIS_URL is known to be set.

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise unusable("A worker needs REDIS_URL. Without it, `casino serve` runs its own.")
        alarms.check_receiver()
        prepare_database(check_key=True)
        for number in (signal.SIGINT, signal.SIGTERM):
            # A normal exit would wait for any child process, such as a long audit.
            signal.signal(number, lambda *_: os._exit(0))
        committing.listeners.append(Relay(settings.REDIS_URL).announcer())
        workers.start()
        self.stderr.write("The worker is running.", style_func=str)
        while True:
            time.sleep(3600)  # On Windows, Ctrl-C can interrupt a sleep but not a wait for a lock.
