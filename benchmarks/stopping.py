"""Ends an interrupted benchmark at once, with all that it started.

Unwinding would not do. A measure may be waiting for a thread or a browser that never returns, or be
in the middle of starting a server, and Ctrl-C does not reach PostgreSQL and Redis.
"""

import os
import shutil
import signal
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from tests.support.services import descendants

_SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
_GRACE_SECONDS = 3  # PostgreSQL frees its shared memory only if it is given time to.


def stop_everything_on_a_signal(scratch: Path) -> None:
    """From now on, a signal ends this process and its descendants, and deletes the folder."""

    def stop(number: int, _: object) -> None:
        for each in _SIGNALS:
            signal.signal(each, signal.SIG_IGN)
        started = descendants(os.getpid())
        _send(signal.SIGINT, started)
        _wait_for_children()
        _send(signal.SIGKILL, {*started, *descendants(os.getpid())})
        _wait_for_children()
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(128 + number)

    for each in _SIGNALS:
        signal.signal(each, stop)


def _send(number: int, pids: Iterable[int]) -> None:
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def _wait_for_children() -> None:
    give_up = time.monotonic() + _GRACE_SECONDS
    with suppress(ChildProcessError):  # None is left.
        while time.monotonic() < give_up:
            os.waitpid(-1, os.WNOHANG)
            time.sleep(0.01)
