"""Finds the processes of a running `casino serve`, by the titles that `ps` shows."""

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


def has_ended(pid: int) -> bool:
    """An orphan that has ended may stay a zombie, whose threads can still hold its files."""
    status = _read(pid, "status")
    return not status or ("(zombie)" in status and "Threads:\t1\n" in status)


def _read(pid: int, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_text()
    except OSError:
        return ""
