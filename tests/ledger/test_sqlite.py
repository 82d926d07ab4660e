"""SQLite's log stays short, and is never copied while another connection could restart it."""

import sqlite3
from contextlib import closing

import pytest
from django.db import connection
from django.db.utils import ConnectionHandler

pytestmark = [pytest.mark.django_db, pytest.mark.sqlite_only]


@pytest.fixture
def database(tmp_path):
    """A connection with the site's settings, to a database in a file."""
    settings = connection.settings_dict | {"NAME": tmp_path / "casino.sqlite3"}
    with closing(ConnectionHandler({"default": settings})["default"]) as database:
        database.cursor().execute("CREATE TABLE filler (bytes)")
        database.cursor().execute("PRAGMA synchronous=OFF")
        yield database


def write(database, megabytes):
    database.cursor().execute("BEGIN IMMEDIATE")
    rows = [[4096]] * (256 * megabytes)
    database.cursor().executemany("INSERT INTO filler VALUES (zeroblob(%s))", rows)
    database.commit()


def test_the_log_stays_short(database, tmp_path):
    for _ in range(20):
        write(database, 4)
        assert (tmp_path / "casino.sqlite3-wal").stat().st_size < 40 * 2**20


def test_no_one_can_restart_the_log_while_a_checkpoint_begins(database, tmp_path):
    restarts = []

    def interfere(statement):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(tmp_path / "casino.sqlite3", timeout=0)) as other:
                is_blocked, _, _ = other.execute("PRAGMA wal_checkpoint(RESTART)").fetchone()
            restarts.append(not is_blocked)

    assert database.cursor().execute("PRAGMA wal_autocheckpoint").fetchone() == (0,)
    database.connection.set_trace_callback(interfere)
    write(database, 1)
    write(database, 33)
    assert restarts == [False]


def test_a_new_file_has_small_pages_and_an_older_one_keeps_its_own(database, tmp_path):
    assert database.cursor().execute("PRAGMA page_size").fetchone() == (1024,)
    with closing(sqlite3.connect(tmp_path / "older.sqlite3")) as older:
        older.executescript("PRAGMA page_size=4096; CREATE TABLE kept AS SELECT 21")
    settings = connection.settings_dict | {"NAME": tmp_path / "older.sqlite3"}
    with closing(ConnectionHandler({"default": settings})["default"]) as reopened:
        found = reopened.cursor().execute("SELECT * FROM kept, pragma_page_size")
        assert found.fetchall() == [(21, 4096)]
