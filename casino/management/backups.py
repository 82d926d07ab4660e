"""Makes and checks backups, rotates the daily ones, and moves the embedded database's files."""

import glob
import os
import re
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from django.conf import settings
from django.db import connection

from casino.management import dumps
from ledger import clock
from ledger.refusals import bad_input
from tables.writing import notes_folders


def save(target: Path) -> None:
    """Saves one snapshot of the site's database, without blocking writers, and checks it."""
    with new_file(target) as draft:
        if connection.vendor == "sqlite":
            _copy_into(Path(connection.settings_dict["NAME"]), draft)
        else:
            dumps.save(draft)
        dealing_key_of(draft)


def save_daily() -> None:
    """Saves a backup in CASINO_BACKUP_DIR, and only then deletes the oldest ones.

    The names tell this database's backups from every other file, even another site's or a trial's.
    They are numbered, so that a wrong clock cannot make a new backup look like the oldest.
    """
    folder = settings.BACKUP_DIR
    assert folder
    # Missing parents are not made, since they may stand for a disk that is not mounted.
    folder.mkdir(mode=0o700, exist_ok=True)
    name, suffix = str(notes_folders.own_name()), "dump"
    if connection.vendor == "sqlite":
        # An embedded trial's notes have the site's name, so only its data folder tells it apart.
        name, suffix = f"{name} {settings.DATA_DIR}", "sqlite3"
    prefix = f"casino-{sha256(os.fsencode(name)).hexdigest()[:8]}"
    ours = rf"{prefix}-(\d+)-\d{{4}}-\d\d-\d\d\.{suffix}"
    earlier = []
    for path in folder.iterdir():
        if found := re.fullmatch(ours, path.name):
            earlier.append((int(found[1]), path))
        elif re.fullmatch(rf"{ours}\.\w+\.partial(-journal)?", path.name):
            path.unlink()  # A backup that was killed left this behind.
    number = 1 + max((number for number, _ in earlier), default=0)
    save(folder / f"{prefix}-{number:05}-{clock.local_day(clock.now())}.{suffix}")
    for _, path in sorted(earlier, reverse=True)[settings.BACKUPS_KEPT - 1 :]:
        path.unlink(missing_ok=True)


@contextmanager
def new_file(target: Path) -> Iterator[Path]:
    """Yields a draft that only its owner can read, which becomes `target` once it is whole.

    It never replaces a file, so of two commands that are given the same name, one is refused.
    """
    drafts = f"{glob.escape(target.name)}.????????.partial*"
    try:
        if target.exists():
            raise FileExistsError
        descriptor, name = tempfile.mkstemp(".partial", f"{target.name}.", target.parent)
        os.close(descriptor)
        try:
            yield Path(name)
            _publish(Path(name), target)
        finally:
            for path in files_of(Path(name)):
                path.unlink(missing_ok=True)
    except Exception as error:
        if target.exists():
            raise bad_input(f"{target} already exists") from error
        if isinstance(error, OSError | sqlite3.Error):
            cause = getattr(error, "strerror", None) or error
            raise OSError(f"{target} could not be saved: {cause}") from error
        raise
    # Any other draft for this name was left by a killed command, or belongs to one that will now be
    # refused.
    for path in target.parent.glob(drafts):
        with suppress(OSError):
            path.unlink()


def _publish(draft: Path, target: Path) -> None:
    with draft.open("r+b") as written:
        os.fsync(written.fileno())
    try:
        os.link(draft, target)
    except (FileExistsError, FileNotFoundError):
        raise
    except OSError:
        # Some file systems, such as a memory stick's, have no links. There the name is taken first.
        target.touch(exist_ok=False)
        draft.replace(target)
    # The name must be on the disk before an older backup is deleted. Windows cannot sync a folder.
    with suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)


def copy(source: Path, target: Path) -> None:
    with new_file(target) as draft:
        _copy_into(source, draft)


def _copy_into(source: Path, draft: Path) -> None:
    with closing(read_only(source)) as live:
        # The copy is one file, without the space that packing has freed.
        live.execute("VACUUM INTO ?", [str(draft.resolve())])


def dealing_key_of(backup: Path) -> str:
    """Checks that the backup is sound, and returns the fingerprint of its dealing key."""
    if not backup.is_file():
        raise bad_input(f"there is no file {backup}")
    try:
        if dumps.is_dump(backup):
            dumps.read_through(backup)
            [casino] = dumps.rows_of(backup, "tables_floor")
            return casino["key"]
        with closing(read_only(backup)) as database:
            if (verdict := database.execute("PRAGMA quick_check").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict)
            [(fingerprint,)] = database.execute("SELECT key FROM tables_floor").fetchall()
    except (sqlite3.DatabaseError, ChildProcessError, ValueError) as error:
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
