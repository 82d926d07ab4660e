"""`casino`, in which time runs out only when a test says so. It exists only in the tests.

`StackedSite` sets the pace of the ledger's clock, and the site's patience, through two files.

Only `ledger.clock` is affected. To set the machine's whole clock, which Celery and sessions also
read, use `stepped_casino`. That one keeps the real limits on waits, as `slow_casino` does.
"""

import json
import os
import runpy
import sys
from pathlib import Path

import django

from ledger import clock

FOLDER = Path(os.environ["CASINO_DATA_DIR"]).parent
PACE, IMPATIENT = FOLDER / "pace", FOLDER / "impatient"
true_now, set_up_django = clock.now, django.setup


def now():
    if not PACE.exists():
        return true_now()
    since, shown_then, pace = json.loads(PACE.read_bytes())
    return shown_then + int((true_now() - since) * pace)


class Patience:
    """Stands in for a limit on a wait: twenty times the usual one, or a fifth while impatient.

    The site compares it with a time, or adds it to one, so it can change during a wait.
    """

    def __init__(self, usual):
        self.usual = usual

    @property
    def limit(self):
        return self.usual / 5 if IMPATIENT.exists() else self.usual * 20

    def __lt__(self, waited):
        return self.limit < waited

    def __le__(self, waited):
        return self.limit <= waited

    def __radd__(self, start):
        return start + self.limit


def set_up_patiently():
    """Takes the place of `django.setup`, since these modules cannot be imported before it."""
    django.setup = set_up_django
    django.setup()

    from casino.serving import bridges
    from ledger import waiting
    from tables.writing import writer_link, writer_process

    bridges.SILENT_SECONDS = Patience(bridges.SILENT_SECONDS)
    waiting.LONGEST_SECONDS = Patience(waiting.LONGEST_SECONDS)
    writer_link.ANSWER_SECONDS = Patience(writer_link.ANSWER_SECONDS)
    writer_process.SILENT_AFTER_BEATS = Patience(writer_process.SILENT_AFTER_BEATS)


if __name__ == "__main__":
    clock.now = now
    if sys.argv[1:2] == ["serve"]:
        django.setup = set_up_patiently
    runpy.run_module("tests.support.stacked_casino", run_name="__main__")
