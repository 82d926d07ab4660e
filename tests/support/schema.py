"""Gives a new database the tables that `migrate` would make, from a copy that is made once.

The copy holds no event, so each site still installs its own keys, games and ledger.
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tests.support.once import FOLDER_VARIABLE, once_per_run
from tests.support.services import PostgreSQL, program
from tests.support.site import ROOT, Site

# This is Django's own command. Ours would go on to install the site.
_MIGRATE = """
import django
from django.core.management import call_command
from django.core.management.commands import migrate
django.setup()
call_command(migrate.Command(), verbosity=0)
django.db.connection.close()
"""


def copy_into(site: Site) -> None:
    """Does nothing outside pytest, where no copy is kept."""
    if FOLDER_VARIABLE not in os.environ:
        return
    if url := site.environment.get("DATABASE_URL"):
        copy_into_postgresql(url)
    else:
        data = Path(site.environment["CASINO_DATA_DIR"])
        data.mkdir(mode=0o700)
        (data / "casino.sqlite3").write_bytes(_migrated_sqlite())


def copy_into_postgresql(url: str) -> None:
    load = [program("psql", "postgresql"), "-X1q", "--set=ON_ERROR_STOP=1", url]
    subprocess.run(load, input=_migrated_postgresql(), check=True, capture_output=True)


def new_postgresql() -> PostgreSQL:
    """A new server whose database `casino` has the site's tables. Outside pytest, it is empty."""
    if FOLDER_VARIABLE not in os.environ:
        (server := PostgreSQL()).new_database("casino")
        return server
    folder = Path(tempfile.mkdtemp(prefix="casino-postgresql-"))
    subprocess.run(["cp", "-a", f"{_files_of_a_server()}/.", folder], check=True)
    return PostgreSQL(folder)


@contextmanager
def copied_into_memory(uri: str) -> Iterator[None]:
    """A database in memory lasts only while someone is connected to it."""
    with closing(sqlite3.connect(uri, uri=True)) as memory:
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "copy")).write_bytes(_migrated_sqlite())
            with closing(sqlite3.connect(file)) as source:
                source.backup(memory)
        yield


@once_per_run
def _migrated_sqlite() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        _migrate(folder)
        return Path(folder, "casino.sqlite3").read_bytes()


@once_per_run
def _migrated_postgresql() -> bytes:
    server = PostgreSQL()
    try:
        with tempfile.TemporaryDirectory() as folder:
            _migrate(folder, DATABASE_URL=(url := server.new_database()))
        return subprocess.check_output([program("pg_dump", "postgresql"), "--no-owner", url])
    finally:
        server.remove()


@once_per_run
def _files_of_a_server() -> Path:
    """Copying these costs a tenth as much as `initdb` and loading the schema."""
    server, kept = PostgreSQL(), Path(os.environ[FOLDER_VARIABLE], "postgresql-with-schema")
    try:
        copy_into_postgresql(server.new_database("casino"))
        server.stop()
        subprocess.run(["cp", "-a", server.folder, kept], check=True)
    finally:
        server.remove()
    return kept


def _migrate(folder: str, **settings: str) -> None:
    settings |= {"CASINO_DATA_DIR": folder, "DJANGO_SETTINGS_MODULE": "casino.settings"}
    environment = Site(Path(folder), **settings).environment
    subprocess.run([sys.executable, "-c", _MIGRATE], env=environment, cwd=ROOT, check=True)
