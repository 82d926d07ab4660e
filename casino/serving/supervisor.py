"""Runs processes that start, fail and stop together.

It imports nothing that needs Django, since a process that is not forked loads it before Django is
set up.
"""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import NamedTuple

import django
from django.utils.module_loading import import_string  # noqa: TID251
from setproctitle import setproctitle

from casino.serving.logs import log_crashes
from ledger.processes import end_with

# Forking shares the imports' time and memory. It is missing on Windows, and unsafe on macOS.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
GRACE_SECONDS = 1.5
# At Python's default of 700, each of the writer's batches would start a few collections.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


class Part(NamedTuple):
    name: str
    # A dotted path, because the function's module may need Django to be set up first.
    function: str
    arguments: tuple[object, ...]  # Sockets and plain data.
    # Whether it is asked to stop, and given time to answer its clients. The others are then killed.
    has_clients: bool = False
    # The parts of a group need each other, and the site needs at least one of the groups.
    group: int | None = None


class PartFailedError(Exception):
    pass


def run(parts: Sequence[Part]) -> None:
    """Returns after Ctrl-C or SIGTERM. If a part that the site needs ends, it raises."""
    context = multiprocessing.get_context(START_METHOD)
    stop_asked, ask_to_stop = context.Pipe(duplex=False)
    for number in STOP_SIGNALS:
        # Forked parts inherit this, so a signal to any one of them stops them all.
        signal.signal(number, lambda *_: ask_to_stop.send_bytes(b""))
    gc.freeze()  # The collector then skips what is loaded by now, so its memory stays shared.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    started: dict[BaseProcess, Part] = {}
    try:
        for part in parts:
            process = context.Process(target=_run_part, args=[part])  # type: ignore[attr-defined]
            process.start()
            started[process] = part
        # On Windows, Ctrl-C makes a wait raise, even though the signal has a handler.
        with suppress(InterruptedError):
            _watch(started, stop_asked)
    finally:
        _stop(started)


def _watch(started: dict[BaseProcess, Part], stop_asked: Connection) -> None:
    while True:
        ended = wait([stop_asked, *[process.sentinel for process in started]])
        if stop_asked.poll():
            return
        lost = next(part for process, part in started.items() if process.sentinel in ended)
        if lost.group is None or all(p.group in (None, lost.group) for p in started.values()):
            raise PartFailedError(f"The {lost.name} process ended, so the site has stopped.")
        logging.error(
            "A %s process ended, so the site has one web process fewer until it is restarted.",
            lost.name,
        )
        for process in [process for process, part in started.items() if part.group == lost.group]:
            process.kill()
            process.join()
            del started[process]


def _stop(started: dict[BaseProcess, Part]) -> None:
    with_clients = [process for process, part in started.items() if part.has_clients]
    give_up = time.monotonic() + GRACE_SECONDS
    for process in with_clients:
        process.terminate()
    for process in with_clients:
        process.join(max(give_up - time.monotonic(), 0))
    for process in started:
        process.kill()
    for process in started:
        process.join()


def _run_part(part: Part) -> None:
    setproctitle(f"casino: {part.name}")
    if parent := multiprocessing.parent_process():
        end_with(parent.sentinel)
    try:
        if START_METHOD == "spawn":
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too.
            django.setup()
            log_crashes()
        import_string(part.function)(*part.arguments)
    except Exception:
        logging.critical("The %s process crashed", part.name, exc_info=True)
    finally:
        os._exit(0)  # A normal exit would wait for threads, which may be stuck in a request.
