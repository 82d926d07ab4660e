"""Copies the embedded database while it runs, and puts a copy back."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from ledger.refusals import bad_input


def read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)


def copy(source: Path, target: Path) -> None:
    """Copies one snapshot, without blocking writers. The target appears only once it is whole."""
    if target.exists():
        raise bad_input(f"{target} already exists")
    draft = target.with_name(f"{target.name}.partial")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)  # It holds password hashes and sessions.
    try:
        with closing(read_only(source)) as live:
            # The copy is one file, without the space that packing has freed.
            live.execute("VACUUM INTO ?", [str(draft.resolve())])
    except sqlite3.Error as error:
        for path in files_of(draft):
            path.unlink()
        raise OSError(f"{source} could not be copied to {target}: {error}") from error
    with draft.open("r+b") as written:
        os.fsync(written.fileno())  # Only later versions of SQLite do this themselves.
    draft.rename(target)


def dealing_key_of(backup: Path) -> str:
    """Checks that the backup is sound, and returns the fingerprint of its dealing key."""
    if not backup.is_file():
        raise bad_input(f"there is no file {backup}")
    try:
        with closing(read_only(backup)) as database:
            if (verdict := database.execute("PRAGMA quick_check").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict)
            [(fingerprint,)] = database.execute("SELECT key FROM tables_floor").fetchall()
    except (sqlite3.DatabaseError, ValueError) as error:
        raise bad_input(f"{backup} is not a sound backup of a casino: {error}") from error
    return str(fingerprint)


def files_of(database: Path) -> list[Path]:
    """Lists a database's file and its journals.

    They must move together, or SQLite would replay an old journal over the next database.
    """
    paths = [database.with_name(database.name + end) for end in ("", "-wal", "-shm", "-journal")]
    return [path for path in paths if path.exists()]


def move_database(database: Path, folder: Path) -> None:
    """Moves a database and its journals into a new folder. Even a damaged one is worth keeping."""
    folder.mkdir(mode=0o700)
    for path in files_of(database):
        path.rename(folder / path.name)
