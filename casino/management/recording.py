"""Records who took an action on the command line, and why."""

import getpass
import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from casino.console.models import LogEntry
from ledger.models import Player
from ledger.refusals import RefusedError

# Linux keeps the id of the user who logged in here. sudo, su and runuser do not change it.
LOGIN_ID = Path("/proc/self/loginuid")
_NO_LOGIN = 2**32 - 1


def add_reason(
    parser: ArgumentParser, default: str = "From the command line", *, public: bool = False
) -> None:
    readers = "staff and players" if public else "staff"
    parser.add_argument(
        "--reason",
        type=lambda typed: _tidy(typed) or default,
        default=default,
        help=f"kept for ever, where {readers} can read it",
    )


def record(
    command: str, reason: str, *, player: Player | None = None, stream: str = "", version: int = 0
) -> LogEntry:
    """Adds a command to the log. `stream` and `version` name its event, if it causes just one.

    A long command calls this first, so that it is on record even if it is killed.
    """
    return LogEntry.objects.create(
        kind=LogEntry.Kind.COMMAND_RUN,
        subject=player,
        reason=reason,
        data={"user": system_user(), "command": _tidy(command)},
        stream=stream,
        version=version,
    )


@contextmanager
def recorded(command: str, reason: str, **fields: Any) -> Iterator[None]:
    """Records an action before it is taken, and forgets it if it is refused."""
    run = record(command, reason, **fields)
    try:
        yield
    except RefusedError:
        run.delete()
        raise


def system_user() -> str:
    """Who ran the command, such as "alice", or "alice, as casino" under sudo or runuser."""
    if sys.platform == "win32":
        return getpass.getuser()
    login = _NO_LOGIN
    with suppress(OSError, ValueError):
        login = int(LOGIN_ID.read_text())
    account = _name_of(os.getuid())
    # Anyone can set SUDO_USER, so it counts only where the system knows of no login.
    person = _name_of(login) if login != _NO_LOGIN else (os.environ.get("SUDO_USER") or account)
    return _tidy(account if person == account else f"{person}, as {account}")


def _name_of(user_id: int) -> str:
    import pwd  # Windows has no such module.

    try:
        return pwd.getpwuid(user_id).pw_name
    except KeyError:  # A container may run as an id that has no name.
        return f"user {user_id}"


def _tidy(text: str) -> str:
    # A terminal in another encoding can give characters that no database accepts.
    return " ".join(text.encode(errors="replace").decode().split())
