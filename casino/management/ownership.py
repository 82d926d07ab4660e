"""Keeps a data folder usable by its owner when a command is run there as root.

The command stays root, since it may have to read or write a backup where only root can.
"""

import os
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_SWEEP_SECONDS = 0.1
# The site cannot run without these, so they are handed over even if root put them there earlier.
_SITE_FILES = ("*.key", "*.lock", "casino.sqlite3*")


@contextmanager
def handing_over(folder: Path) -> Iterator[None]:
    """Gives the folder's owner whatever root creates in it.

    It does so all along as well as at the end, since a server may run for months and be killed.
    """
    if os.name != "posix" or os.geteuid() != 0 or not folder.is_dir() or not folder.stat().st_uid:
        yield
        return
    owner, finished = folder.stat(), threading.Event()
    unrelated = {
        path for path, _ in _owned_by_root(folder) if not any(map(path.match, _SITE_FILES))
    }

    def sweep() -> None:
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

    def keep_sweeping() -> None:
        while not finished.wait(_SWEEP_SECONDS):
            sweep()

    sweep()
    threading.Thread(target=keep_sweeping, name="ownership", daemon=True).start()
    try:
        yield
    finally:
        finished.set()
        sweep()


def _owned_by_root(folder: Path) -> Iterator[tuple[Path, int]]:
    """Each with its parent's descriptor.

    Links are left out, or the folder's owner could have root give away a file from elsewhere. So
    is a file that root shares with another group, which is a way to let the service only read it.
    """
    for parent, folders, files, descriptor in os.fwalk(folder):
        for name in folders + files:
            with suppress(FileNotFoundError):
                found = os.stat(name, dir_fd=descriptor, follow_symlinks=False)
                plain = stat.S_ISREG(found.st_mode) and found.st_nlink == 1
                shared = found.st_gid != 0 and found.st_mode & stat.S_IRGRP
                if found.st_uid == 0 and not shared and (plain or stat.S_ISDIR(found.st_mode)):
                    yield Path(parent, name), descriptor
