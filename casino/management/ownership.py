"""Keeps a data folder usable by its owner when a command is run there as root.

The command stays root instead of becoming the owner. It may have to read or write a backup where
only root can, and Python itself may be installed in root's home, where the owner could import
nothing.
"""

import os
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_REPEAT_SECONDS = 0.1
# The site cannot run without these, so they are handed over even if root put them there earlier.
_SITE_FILES = ("*.key", "*.lock", "casino.sqlite3*")


@contextmanager
def handing_over(folder: Path) -> Iterator[None]:
    """Gives the folder's owner whatever root creates in it.

    This is repeated while the command runs, since a server may run for months and then be killed.
    """
    if os.name != "posix" or os.geteuid() != 0 or not folder.is_dir() or not folder.stat().st_uid:
        yield
        return
    owner, finished = folder.stat(), threading.Event()
    unrelated = {
        path for path, _ in _owned_by_root(folder) if not any(map(path.match, _SITE_FILES))
    }

    def hand_over() -> None:
        for path, descriptor in _owned_by_root(folder):
            if path not in unrelated:
                with suppress(FileNotFoundError):
                    os.chown(
                        path.name,
                        owner.st_uid,
                        owner.st_gid,
                        dir_fd=descriptor,
                        follow_symlinks=False,
                    )

    def keep_handing_over() -> None:
        while not finished.wait(_REPEAT_SECONDS):
            hand_over()

    hand_over()
    threading.Thread(target=keep_handing_over, name="ownership", daemon=True).start()
    try:
        yield
    finally:
        finished.set()
        hand_over()


def _owned_by_root(folder: Path) -> Iterator[tuple[Path, int]]:
    """Yields each of root's files and folders, with a descriptor of the folder that holds it.

    Links are left out, or the folder's owner could make root give away a file from elsewhere. A
    file that root shares with another group is left out too, since that is how an administrator
    lets the service read it but not change it.
    """
    for parent, folders, files, descriptor in os.fwalk(folder):
        for name in folders + files:
            with suppress(FileNotFoundError):
                found = os.stat(name, dir_fd=descriptor, follow_symlinks=False)
                plain = stat.S_ISREG(found.st_mode) and found.st_nlink == 1
                shared = found.st_gid != 0 and found.st_mode & stat.S_IRGRP
                if found.st_uid == 0 and not shared and (plain or stat.S_ISDIR(found.st_mode)):
                    yield Path(parent, name), descriptor
