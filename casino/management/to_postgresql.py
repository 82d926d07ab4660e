"""Puts a backup into PostgreSQL: one of its own dumps, or an embedded site's.

For an embedded site's backup, PostgreSQL is first given the schema of the release that made the
backup, so that the rows copy column for column. They are then upgraded like those of any other
site.
"""

import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import psycopg
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from casino.management import backups, dumps
from casino.management.installation import NotReadyError
from casino.proof.checking import ProgressCallback
from ledger.refusals import bad_input
from tables.writing import heartbeat

_MIGRATIONS_TABLE = "django_migrations"
_ROWS_AT_ONCE = 1000
_DROP_FUNCTIONS = (
    "DROP FUNCTION IF EXISTS ledger_refuse(), ledger_refuse_unpacked(), tables_total_rollups(),"
    " ledger_highlight_rollups()"
)


def move(backup: Path, on_progress: ProgressCallback) -> None:
    """Copies an embedded site's backup. Call it in a transaction, so a failure changes nothing."""
    with closing(backups.read_only(backup)) as source:
        source.execute("BEGIN")  # Read one snapshot, in case something still writes to the file.
        _drop_unused_site()
        _create_schema_of(source, backup)
        _copy_tables(source, backup, on_progress)
    # PostgreSQL cannot alter a table that has checks of foreign keys still to do.
    _run("SET CONSTRAINTS ALL IMMEDIATE")
    call_command("migrate", verbosity=0, skip_checks=True)
    _run(f"ANALYZE {_listed(_tables())}")


def replace(dump: Path, kept: Path) -> None:
    """Replaces the database's site with the dump's. One with players is first saved as `kept`."""
    applied = {(row["app"], row["name"]) for row in dumps.rows_of(dump, _MIGRATIONS_TABLE)}
    _refuse_later_release(applied, dump)
    tables = _tables_of_stopped_site()
    if "ledger_player" in tables and _has_players():
        try:
            # The dump is not checked, because even a damaged site is worth keeping.
            with backups.new_file(kept) as draft:
                dumps.save(draft)
        except OSError as error:
            raise NotReadyError(
                f"The site that is here could not be kept, so it was left as it is. {error}\n"
                "You can restore into an empty database instead."
            ) from error
    dumps.load(dump, _dropping(tables))
    connection.close()  # The connection's prepared statements name tables that are now gone.
    call_command("migrate", verbosity=0, skip_checks=True)
    _run(f"ANALYZE {_listed(_tables())}")


def _tables_of_stopped_site() -> set[str]:
    tables, name = _tables(), connection.settings_dict["NAME"]
    if foreign := tables - {_MIGRATIONS_TABLE, *connection.introspection.django_table_names()}:
        raise NotReadyError(
            f"The database {name} holds tables that are not a casino's, such as {min(foreign)}. "
            "Restore into an empty database."
        )
    if "tables_pulse" in tables and _is_served():
        raise NotReadyError(f"A site is running on the database {name}. Stop it first.")
    return tables


def _drop_unused_site() -> None:
    """Drops the new ledger that `casino migrate` makes, which cannot be joined to the backup's."""
    tables, name = _tables_of_stopped_site(), connection.settings_dict["NAME"]
    if not tables:
        return
    # The lock keeps a player from joining between the check and the drop.
    _run(f"LOCK TABLE {_listed(tables)}")
    if "ledger_player" in tables and _has_players():
        raise NotReadyError(
            f"The database {name} already holds a site with players, and was left as it is. "
            "Restore into an empty database."
        )
    for statement in _dropping(tables):
        _run(statement)


def _dropping(tables: set[str]) -> list[str]:
    return [f"DROP TABLE {_listed(tables)}", _DROP_FUNCTIONS] if tables else []


def _is_served() -> bool:
    """Waits to see whether the heartbeat changes, so that no machine's clock has to be right."""
    before = _run("SELECT * FROM tables_pulse")
    if before:
        time.sleep(4 * heartbeat.INTERVAL_SECONDS)
    return before != _run("SELECT * FROM tables_pulse")


def _has_players() -> bool:
    """Staff count as players only if one of them has had chips."""
    return bool(
        _run("SELECT 1 FROM ledger_player WHERE NOT is_staff LIMIT 1")
        or _run("SELECT 1 FROM ledger_event WHERE starts_with(stream, 'wallet:') LIMIT 1")
    )


def _refuse_later_release(applied: set[tuple[str, str]], backup: Path) -> None:
    if unknown := applied - set(MigrationExecutor(connection).loader.graph.nodes):
        raise bad_input(
            f"{backup} was made by a later release, with the migration {'.'.join(min(unknown))}. "
            "Upgrade this installation first"
        )


def _create_schema_of(source: sqlite3.Connection, backup: Path) -> None:
    executor = MigrationExecutor(connection)
    applied = set(source.execute(f"SELECT app, name FROM {_MIGRATIONS_TABLE}"))
    _refuse_later_release(applied, backup)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in everything if (step[0].app_label, step[0].name) in applied]
    executor.migrate(sorted(applied), plan)


def _copy_tables(source: sqlite3.Connection, backup: Path, on_progress: ProgressCallback) -> None:
    tables = sorted(_tables() - {_MIGRATIONS_TABLE})
    total = sum(source.execute(f'SELECT count(*) FROM "{each}"').fetchone()[0] for each in tables)
    done = 0
    for table in tables:
        if _run(f'SELECT 1 FROM "{table}" LIMIT 1'):
            # Migrations put rows in some tables, which would clash with the backup's copies of
            # them.
            _run(f'DELETE FROM "{table}"')
        rows = source.execute(f'SELECT * FROM "{table}"')
        columns = ", ".join(_quoted(name) for name, *_ in rows.description)
        statement = f'COPY "{table}" ({columns}) FROM STDIN'
        try:
            # In COPY's text format, PostgreSQL reads SQLite's booleans, dates and JSON as they are.
            with connection.connection.cursor() as cursor, cursor.copy(statement) as copy:
                while some := rows.fetchmany(_ROWS_AT_ONCE):
                    for row in some:
                        copy.write_row(row)
                    done += len(some)
                    on_progress(done, total)
        except psycopg.Error as error:
            # Only the error's first line is shown, since the rest quote the row, which may hold a
            # secret.
            cause = str(error).partition("\n")[0]
            raise bad_input(f"{table} could not be copied from {backup}: {cause}") from error
    _continue_sequences(source)


def _continue_sequences(source: sqlite3.Connection) -> None:
    """Starts each sequence after SQLite's last id, so that a deleted row's id is never reused."""
    last_ids = dict(source.execute("SELECT name, seq FROM sqlite_sequence WHERE seq > 0"))
    for table in last_ids.keys() & _tables() - {_MIGRATIONS_TABLE}:
        with connection.cursor() as cursor:
            for sequence in connection.introspection.get_sequences(cursor, table):
                cursor.execute("SELECT setval(%s, %s)", [sequence["name"], last_ids[table]])


def _tables() -> set[str]:
    return set(connection.introspection.table_names())


def _quoted(name: str) -> str:
    return connection.ops.quote_name(name)


def _listed(tables: set[str]) -> str:
    return ", ".join(map(_quoted, sorted(tables)))


def _run(statement: str) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else []
