"""Takes a site's database back to an earlier moment, without telling the site."""

import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from tests.support.services import PostgreSQL, program, until
from tests.support.stacks import Stack


def undone(running: Stack) -> AbstractContextManager[None]:
    """A context manager that loses whatever is committed inside it."""
    return standby_promoted(running.postgresql) if running.postgresql else file_put_back(running)


@contextmanager
def file_put_back(running: Stack) -> Iterator[None]:
    site = running.site
    database, backup = site.folder / "data/casino.sqlite3", site.folder / "backup.sqlite3"
    copy_sqlite(database, backup)
    yield
    site.stop()
    for path in database.parent.glob("casino.sqlite3-*"):
        path.unlink()
    backup.replace(database)
    running.start()


def copy_sqlite(source: Path, target: Path) -> None:
    with (
        closing(sqlite3.connect(source)) as old,
        closing(sqlite3.connect(target, timeout=30)) as new,
    ):
        old.backup(new)


@contextmanager
def standby_promoted(server: PostgreSQL) -> Iterator[None]:
    """Makes a standby that stops following the server, and then replaces it as the site runs."""
    standby = _standby_of(server)
    try:
        [(position,)] = server.query("SELECT pg_current_wal_flush_lsn()")
        until(lambda: standby.query(f"SELECT pg_last_wal_replay_lsn() >= '{position}'")[0][0])
        standby.query("ALTER SYSTEM RESET primary_conninfo")
        standby.stop()
        yield
        server.kill()
        server.folder, standby.folder = standby.folder, server.folder
        server.start()
        server.query("SELECT pg_promote()")
    finally:
        standby.remove()


def _standby_of(primary: PostgreSQL) -> PostgreSQL:
    folder = Path(tempfile.mkdtemp(prefix="casino-standby-"))
    owner = primary.folder.owner()
    shutil.chown(folder, owner)
    command = [program("pg_basebackup", "postgresql"), "--pgdata", str(folder), "--no-sync"]
    command += ["--dbname", primary.url("postgres"), "--checkpoint=fast", "--write-recovery-conf"]
    subprocess.run(command, user=owner, cwd="/", check=True)
    return PostgreSQL(folder)
