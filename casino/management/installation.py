"""Brings a new or upgraded site to the point where it can deal."""

import os
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files import locks
from django.core.management import call_command
from django.db import NotSupportedError, OperationalError, connection, connections
from django.db.backends.sqlite3 import base as sqlite
from django.db.migrations.executor import MigrationExecutor

from ledger import keys, store
from ledger.models import Event
from tables import models
from tables.blackjack.rules import CHIP, Rules
from tables.streams.casino import CASINO
from tables.streams.game import game_stream
from tables.streams.table import table_stream
from tables.writing import dealing, operating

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
            # Before 3.38, SQLite could be built without JSON.
            scratch.execute("SELECT json_array()")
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


SHIPPED_GAMES = {
    "classic": Rules(),
    "vegas": Rules(hit_soft_17=True, max_hands=4, surrender=True),
    "europeen": Rules(peek="none", double_on="9-11"),
    "double-deck": Rules(decks=2, penetration=65, hit_soft_17=True),
    "high-limit": Rules(min_bet=100 * CHIP, max_bet=5000 * CHIP),
    "a-la-lettre": Rules(insurance_stake="3/2", peek="ace"),
}
# Every release opens this table last, so a site that has it is fully installed.
_LAST_TABLE = "vegas"
RESTORE_MARKER = "restoring"
_REASON = "Shipped with the site"


class NotReadyError(Exception):
    pass


def site_exists() -> bool:
    """Checks for SQLite's file before connecting, because connecting would create it."""
    if isinstance(embedded := connections["default"], sqlite.DatabaseWrapper):
        file = Path(embedded.settings_dict["NAME"])
        if not (embedded.is_in_memory_db() or (file.is_file() and file.stat().st_size)):
            return False
    return Event._meta.db_table in connection.introspection.table_names()


def require_site() -> None:
    """Raises if there is no site, so that a mistyped setting is not mistaken for an empty site."""
    if site_exists():
        return
    if connection.vendor == "sqlite":
        raise NotReadyError(
            f"There is no site in {settings.DATA_DIR}. Check CASINO_DATA_DIR and DATABASE_URL, "
            "or make a site with `casino serve`."
        )
    raise NotReadyError(
        f"There is no site in the database {connection.settings_dict['NAME']}, whose data folder "
        f"is {settings.DATA_DIR}. Check DATABASE_URL, or make a site with `casino migrate`."
    )


def require_data_folder() -> None:
    """Stops a command from making a key in a mistyped folder, where the site would not look."""
    in_environment = any(os.environ.get(keys.variable_for(name)) for name in keys.NAMES)
    if not (settings.DATA_DIR.is_dir() or in_environment):
        raise NotReadyError(
            f"The data folder {settings.DATA_DIR} does not exist. Check CASINO_DATA_DIR. "
            "If the folder was lost with its keys, create it first."
        )


def prepare_database(*, check_key: bool) -> None:
    """Migrates SQLite, but only checks PostgreSQL, which other machines may be using."""
    check_database()
    if connection.vendor == "sqlite":
        settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (settings.DATA_DIR / "migrate.lock").open("w") as guard:
            locks.lock(guard, locks.LOCK_EX)
            if not _is_ready():
                call_command("migrate", verbosity=0, skip_checks=True)
    elif not _is_ready():
        raise NotReadyError("The database is not up to date. Run `casino migrate` first.")
    if check_key:
        casino_row = models.Casino.objects.first()
        if casino_row is None:
            raise NotReadyError("The projections are missing. Run `casino rebuild` first.")
        dealing.dealer_for(casino_row.key)
        keys.read(settings.DATA_DIR, "secret")  # A damaged one would otherwise fail every page.


@cache
def claim_data_folder(*, alone: bool) -> IO[str]:
    """Locks the folder until the process ends. Servers share it, but a restore needs it alone."""
    settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    claim: IO[str] = (settings.DATA_DIR / "site.lock").open("w")
    if not locks.lock(claim, (locks.LOCK_EX if alone else locks.LOCK_SH) | locks.LOCK_NB):
        busy = "The site is running. Stop it first." if alone else "A restore is under way."
        raise NotReadyError(busy)
    return claim


def install_defaults() -> None:
    """Gives a new site its dealing key, and the shipped games with a table each.

    An installation that was interrupted is completed. An upgraded site is left as it is: its
    operator chooses its games, and may already use the name of one that was shipped since.
    """
    if _is_installed():
        return
    if not _has_events(CASINO):
        operating.replace_key("First start")
    for name, rules in SHIPPED_GAMES.items():
        if not _has_events(game_stream(name)):
            operating.save_game(name, rules, None, _REASON)
    for name in sorted(SHIPPED_GAMES, key=lambda name: name == _LAST_TABLE):
        if not _has_events(table_stream(name)):
            operating.open_table(name, name, None, _REASON)


def _has_events(stream: str) -> bool:
    return store.last_versions([stream])[stream] > 0


def _is_installed() -> bool:
    return _has_events(table_stream(_LAST_TABLE))


def _is_ready() -> bool:
    executor = MigrationExecutor(connection)
    pending = executor.migration_plan(executor.loader.graph.leaf_nodes())
    return not pending and _is_installed()
