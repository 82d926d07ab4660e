"""`casino`, with a wall clock that is off by the seconds in a file. It exists only in the tests."""

import os
import runpy
import threading
import time
from pathlib import Path

import time_machine

POLL_SECONDS = 0.02


def follow(traveller, path):
    """The monotonic clock is left alone, as it is when a machine's clock is set."""
    applied = 0

    def catch_up():
        nonlocal applied
        if (offset := int(path.read_text())) != applied:
            traveller.shift(offset - applied)
            applied = offset

    def poll():
        while True:
            time.sleep(POLL_SECONDS)
            catch_up()

    def start_polling():
        threading.Thread(target=poll, daemon=True).start()

    catch_up()
    start_polling()
    os.register_at_fork(after_in_child=start_polling)


if __name__ == "__main__":
    traveller = time_machine.travel(time.time()).start()
    time.time()  # The travelling clock starts to tick when it is first read.
    follow(traveller, Path(os.environ["CASINO_TEST_CLOCK"]))
    runpy.run_module("tests.support.stacked_casino", run_name="__main__")
