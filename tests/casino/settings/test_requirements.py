"""A database that cannot hold the site is refused before anything is written to it."""

import sqlite3

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from tests.support.live import StackedSite
from tests.support.services import PostgreSQL


@pytest.fixture(scope="module")
def postgresql():
    server = PostgreSQL()
    yield server
    server.remove()


@pytest.mark.parametrize("command", ["migrate", "audit"])
def test_an_old_sqlite_is_refused_by_name(db, monkeypatch, command):
    monkeypatch.setattr(connection, "vendor", "sqlite")
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(CommandError, match=r"SQLite 3\.34\.1, and 3\.35 or later") as raised:
        call_command(command)
    assert raised.value.returncode == 2


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_postgresql_database_that_is_not_utf_8_is_refused_by_name(postgresql, tmp_path, encoding):
    name = encoding.lower()
    postgresql.query(f"CREATE DATABASE {name} ENCODING {encoding} TEMPLATE template0")
    site = StackedSite(tmp_path, DATABASE_URL=postgresql.url(name))
    for command in (["migrate"], ["serve", "--port", site.port]):
        done = site.attempt(*command)
        assert done.returncode == 2
        assert f"its encoding is {encoding}, and players' names need UTF-8" in done.stderr
    assert postgresql.query("SELECT * FROM pg_stat_user_tables", name) == []
