"""What the site needs of its database, checked before anything is written to it."""

import sqlite3
from contextlib import closing

from django.db import NotSupportedError, OperationalError, connection

OLDEST_SQLITE = (3, 35)  # The heartbeat uses RETURNING.


def check_database() -> None:
    if connection.vendor == "sqlite":
        _check_sqlite()
    else:
        _check_postgresql()


def _check_sqlite() -> None:
    found = f"this Python has SQLite {sqlite3.sqlite_version}"
    remedy = "Use a Python with a newer SQLite, or PostgreSQL through DATABASE_URL."
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        oldest = ".".join(map(str, OLDEST_SQLITE))
        raise OperationalError(f"{found}, and {oldest} or later is needed. {remedy}")
    with closing(sqlite3.connect(":memory:")) as scratch:
        try:
            scratch.execute("SELECT json_array()")  # Optional before SQLite 3.38.
        except sqlite3.OperationalError as error:
            raise OperationalError(f"{found}, built without JSON. {remedy}") from error


def _check_postgresql() -> None:
    try:
        connection.ensure_connection()
    except NotSupportedError as error:  # Django raises this for a server that is too old.
        raise OperationalError(error) from error
    with connection.cursor() as cursor:
        cursor.execute("SHOW server_encoding")
        [encoding] = cursor.fetchone()
    if encoding != "UTF8":
        raise OperationalError(
            f"its encoding is {encoding}, and players' names need UTF-8. Make one with `createdb "
            "--encoding UTF8 --locale C.UTF-8 --template template0`, and move any data into it "
            "with pg_dump and pg_restore."
        )
