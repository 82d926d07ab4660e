"""The few statements that every command runs, in the form that each database runs fastest."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from hashlib import blake2b
from itertools import chain, count
from typing import Any, TypeAlias, cast

from django.db import OperationalError, connection, connections, models

from ledger.codec import encode
from ledger.models import Event, Row

Values: TypeAlias = tuple[Any, ...]

# SQLite compiles an INSERT afresh for each new number of rows, which costs half as much as running
# it. With this bound there are few enough of them for the driver to keep them all compiled.
_SQLITE_ROWS = 32
_TRANSACTION_SETTINGS = {
    # A process that freezes must not keep its own locks for long.
    "idle_in_transaction_session_timeout": "10s",
    # Plan each statement once, and by its index, however small the table was at the time.
    "plan_cache_mode": "force_generic_plan",
    "enable_seqscan": "off",
    "jit": "off",
}


def lock_number(name: str) -> int:
    """PostgreSQL knows an advisory lock only by a number, so each name is hashed to one."""
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), signed=True)


# Each transaction that may write to the feed shares this lock. Adding the feed's first reader takes
# it exclusively, and so waits for them all.
FEED_SWITCH = "the feed's switch"
_TUNING = f"SELECT pg_advisory_xact_lock_shared({lock_number(FEED_SWITCH)})::text, " + ", ".join(
    f"set_config('{name}', '{value}', true)" for name, value in _TRANSACTION_SETTINGS.items()
)
# The writer skips locked tables and wallets, and waits only briefly for any other lock.
_BRIEF_TUNING = f"{_TUNING}, set_config('lock_timeout', '20ms', true)"
_PATIENT_TUNING = f"{_TUNING}, set_config('lock_timeout', '4s', true)"


def select(query: str, keys: Sequence[object] | None = None, *, lock: str = "") -> list[Values]:
    """Runs a query in which `{keys}` stands for "is one of `keys`".

    `lock` names the table whose rows to lock. SQLite needs none: its transactions take the
    database's one write lock as they begin.
    """
    query = _in_dialect(connection.vendor, query, lock)
    if connection.vendor == "sqlite":
        return _run(query, () if keys is None else (encode(keys).decode(),))
    return _read_postgresql(query, () if keys is None else (list(keys),))


def look_up(columns: str, source: str, keys: Sequence[object] = (), *, lock: str = "") -> list[Any]:
    """A faster `select` for the write path, which reads few rows by plain keys.

    With `lock`, rows that another transaction has locked are left out. Each text is kept and
    prepared for good, so it must hold no value that changes.
    """
    vendor = connections["default"].vendor
    query, listed = _look_up_query(vendor, columns, source, lock), encode(keys).decode()
    if vendor == "sqlite":
        return _run(query, [listed] if "{keys}" in source else [])
    # The keys go as an array literal, since psycopg would convert a list's items one by one in
    # Python.
    return _read_postgresql(query, [f"{{{listed[1:-1]}}}"] if "{keys}" in source else [])


def load_heads(
    columns: str, source: str, keys: Collection[object], *, lock: str
) -> tuple[list[Any], set[Any]]:
    """The rows with these keys, and the keys of those that another transaction has locked.

    The key is the first column. It never waits: a row that it cannot lock is only read.
    """
    rows = look_up(columns, source, list(keys), lock=lock)
    if not lock or len(rows) == len(keys) or connection.vendor == "sqlite":
        return rows, set()
    busy = look_up(columns, source, list(set(keys) - {row[0] for row in rows}))
    return rows + busy, {row[0] for row in busy}


@cache
def _look_up_query(vendor: str, columns: str, source: str, lock: str) -> str:
    return _in_dialect(vendor, f"SELECT {columns} FROM {source}", lock and f"{lock} SKIP LOCKED")


def _in_dialect(vendor: str, query: str, lock: str) -> str:
    if vendor == "sqlite":
        return query.replace("{keys}", "IN (SELECT value FROM json_each(?))")
    return query.replace("{keys}", "= ANY(%s)") + (f" FOR UPDATE OF {lock}" if lock else "")


def _read_postgresql(query: str, parameters: Sequence[object]) -> list[Values]:
    try:
        return _run(query, parameters)
    except OperationalError:
        if connection.in_atomic_block or connection.connection is None:
            raise
        connection.close()  # The connection may just date from before a restart of the server.
        return _run(query, parameters)


def fetch(query: str, parameters: Sequence[object]) -> list[Values]:
    """Runs a query of the write path in which each `%s` stands for a parameter."""
    return _run(query.replace("%s", "?") if connection.vendor == "sqlite" else query, parameters)


def tune_transaction(*, patient: bool = False) -> None:
    if connection.vendor == "postgresql":
        _run(_PATIENT_TUNING if patient else _BRIEF_TUNING, ())


def is_lock_timeout(error: Exception) -> bool:
    return getattr(error.__cause__, "sqlstate", None) == "55P03"


def _run(statement: str, parameters: Sequence[object]) -> list[Values]:
    # This uses the driver's own cursor, as Django's rewrites each statement and never prepares one.
    database = connections["default"]
    database.ensure_connection()
    with database.wrap_database_errors:
        if database.vendor == "sqlite":
            return cast(list[Values], database.connection.execute(statement, parameters).fetchall())
        cursor = database.cursor_for(statement)  # type: ignore[attr-defined]
        cursor.execute(_numbered(statement), parameters, prepare=True, binary=True)
        return cast(list[Values], cursor.fetchall()) if cursor.rownumber is not None else []


@lru_cache(maxsize=512)
def _numbered(statement: str) -> bytes:
    """The statement with PostgreSQL's own marks. psycopg would parse a long one on every run."""
    numbers = count(1)
    return re.sub("%s", lambda _: f"${next(numbers)}", statement).encode()


class Writes:
    """Rows gathered in memory, to be written in a few statements."""

    def __init__(self) -> None:
        # A row replaces any that has its primary key, except in the ledger itself.
        self.rows: defaultdict[type[Row], list[Values]] = defaultdict(list)
        # These are amounts to add to the row with each key. The key's fields must come first in the
        # model.
        self.sums: defaultdict[type[Row], dict[Values, Values]] = defaultdict(dict)

    def add_up(self, model: type[Row], key: Values, amounts: Values) -> None:
        sums = self.sums[model]
        sums[key] = tuple(map(int.__add__, sums[key], amounts)) if key in sums else amounts

    def flush(self, *, with_events: bool = False) -> None:
        """Writes the rows. Call it in a transaction, which must roll back if this raises."""
        if self.rows.get(Event) and not with_events:
            raise RuntimeError("events are written only by a unit of work")
        batches = [(model, False, rows) for model, rows in self.rows.items() if rows]
        for model, sums in self.sums.items():
            batches.append((model, True, [key + amounts for key, amounts in sums.items()]))
        if connection.vendor == "sqlite":
            for model, adding, rows in batches:
                _write_sqlite(model, adding, rows)
        elif batches:
            # A fixed order means that there are fewer different statements to prepare.
            batches.sort(key=lambda batch: batch[0].__name__)
            statement = _postgresql_statement(tuple([batch[:2] for batch in batches]))
            _run(statement, [encode(rows).decode() for _, _, rows in batches])
        self.rows.clear()
        self.sums.clear()


@cache
def columns(model: type[Row]) -> "list[models.Field[Any, Any]]":
    """The fields that a row's tuple fills: all but an id that the database numbers."""
    return [field for field in model._meta.concrete_fields if not field.auto_created]


@cache
def _insert_around(model: type[Row], adding: bool) -> tuple[str, str]:
    """The text of an INSERT before and after its rows."""
    table, keys = model._meta.db_table, model._meta.pk_fields
    names = ", ".join(f'"{field.column}"' for field in columns(model))
    if model is Event or keys[0].auto_created:
        return f"INSERT INTO {table} ({names})", ""
    new = '{table}."{name}" + excluded."{name}"' if adding else 'excluded."{name}"'
    changes = ", ".join(
        f'"{field.column}" = {new.format(table=table, name=field.column)}'
        for field in columns(model)
        if field not in keys
    )
    key = ", ".join(f'"{field.column}"' for field in keys)
    return f"INSERT INTO {table} ({names})", f"ON CONFLICT ({key}) DO UPDATE SET {changes}"


def _write_sqlite(model: type[Row], adding: bool, rows: list[Values]) -> None:
    # Many rows go in one statement, since `executemany` gives up the GIL for every row.
    for start in range(0, len(rows), _SQLITE_ROWS):
        some = rows[start : start + _SQLITE_ROWS]
        statement = _sqlite_statement(model, adding, len(some))
        _run(statement, list(chain.from_iterable(some)))


@cache
def _sqlite_statement(model: type[Row], adding: bool, row_count: int) -> str:
    before, after = _insert_around(model, adding)
    if model is Event:
        # A failure rolls the whole transaction back, so SQLite need not copy each page that the
        # statement changes in order to undo it alone.
        before = before.replace("INSERT", "INSERT OR FAIL")
    marks = f"({','.join('?' * len(columns(model)))})"
    return f"{before} VALUES {','.join([marks] * row_count)} {after}"


@cache
def _postgresql_statement(batches: tuple[tuple[type[Row], bool], ...]) -> str:
    """One statement that writes to all the tables, with each one's rows as a JSON parameter."""
    inserts = []
    for number, (model, adding) in enumerate(batches):
        before, after = _insert_around(model, adding)
        values = ", ".join(
            f"decode(r->>{index}, 'base64')"
            if isinstance(field, models.BinaryField)
            else f"(r->>{index})::{field.rel_db_type(connection)}"
            for index, field in enumerate(columns(model))
        )
        rows = f"SELECT {values} FROM jsonb_array_elements(%s::jsonb) r"
        inserts.append(f"w{number} AS ({before} {rows} {after})")
    return f"WITH {', '.join(inserts)} SELECT 1"
