"""Finds the processes of a running `casino serve`, by the titles that `ps` shows."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.services import descendants

KINDS = ("writer", "play", "supervisor", "pages", "downloads", "celery")


def parts_of(server: int) -> dict[str, int]:
    """The id of one process of each kind."""
    found = {"supervisor": server}
    for pid in descendants(server):
        if (title := _read(pid, "cmdline")).startswith("casino: "):
            found[title.removeprefix("casino: ").strip("\0 ")] = pid
    return found


def all_of(kind: str, server: int) -> list[int]:
    title = f"casino: {kind}"
    return [pid for pid in descendants(server) if _read(pid, "cmdline").startswith(title)]


@contextmanager
def frozen(*pids: int) -> Iterator[None]:
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)


def has_ended(pid: int) -> bool:
    """An orphan that has ended may stay a zombie, whose threads can still hold its files."""
    status = _read(pid, "status")
    return not status or ("(zombie)" in status and "Threads:\t1\n" in status)


def _read(pid: int, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_text()
    except OSError:
        return ""
