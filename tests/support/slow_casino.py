"""`casino`, in which slow work lasts until a test ends it. It exists only in the tests.

Each kind of work leaves marks in the site's folder, so that a test can wait for it to begin.
"""

import os
import time
from pathlib import Path

import django
from django.conf import settings
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.http import HttpResponse
from setproctitle import setproctitle

from casino.management.cli import main
from tables.coaching import calculator_process
from tests.support.stacked_casino import stall

FOLDER = Path(os.environ["CASINO_DATA_DIR"]).parent
real_encode = PBKDF2PasswordHasher.encode


def mark(name):
    with (FOLDER / name).open("a") as marks:
        marks.write(".")


def wait_while(name):
    while (FOLDER / name).exists():
        time.sleep(0.02)


def slow_page(request, name):
    wait_while("hold-pages")
    return HttpResponse()


def encode(self, password, salt, iterations=None):
    mark("hashes")
    wait_while("hold-hashes")
    return real_encode(self, password, salt, 1)


def endless_calculation():
    setproctitle("endless calculation")
    time.sleep(300)


def endless_export():
    mark("exports-begun")
    try:
        while True:
            yield "." * 200_000
            if (FOLDER / "break-exports").exists():
                raise RuntimeError("the export broke")
    finally:
        mark("exports-ended")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "casino.settings"
    django.setup()
    from casino.console.views import audits
    from casino.serving import connections
    from casino.website.views import games

    connections.STALL_SECONDS = int(os.environ.get("CASINO_TEST_STALL_SECONDS", 300))
    settings.EMAIL_TIMEOUT = 300
    games.rules = slow_page
    audits.export_lines = endless_export
    PBKDF2PasswordHasher.encode = encode
    calculator_process.odds = stall
    calculator_process.counts = lambda *_: calculator_process.calculate(endless_calculation)
    main()
