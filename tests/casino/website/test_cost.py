"""A long history costs no more to show. The database's work is counted, never timed."""

import pytest
from django.db import connection

from ledger import clock
from ledger.models import Event, Wallet
from tables.models import Round, Seat, Total
from tests.support.page_client import WIN

MINUTES_A_ROUND = 15


def repeat(model, where, first, last, **changed):
    """Copies one row for each `n` from `first` to `last`, which is far quicker than playing."""
    columns = [field.column for field in model._meta.concrete_fields]
    names = ", ".join(f'"{column}"' for column in columns)
    values = ", ".join(changed.get(column, f'"{column}"') for column in columns)
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH RECURSIVE numbers (n) AS (SELECT CAST({first} AS bigint)"
            f" UNION ALL SELECT n + 1 FROM numbers WHERE n < {last})"
            f" INSERT INTO {model._meta.db_table} ({names})"
            f" SELECT {values} FROM numbers, {model._meta.db_table} WHERE {where}"
        )


def lengthen(gambler, began, first, last, wait):
    at = f"{began} + n * {MINUTES_A_ROUND * clock.MINUTE}"
    repeat(Seat, "number = 1", first, last, number="n", ended_at=at)
    repeat(Round, "number = 1", first, last, number="n", ended_at=at, id="\"table\" || '-' || n")
    repeat(Total, f"quarter <= {began}", first, last, quarter=at)
    wallet = f"stream = 'wallet:{gambler.id}' AND version = 3"
    repeat(Event, wallet, first, last, version="n + 2", at=at)
    # With chips held, every page also looks for the hand that is open.
    Wallet.objects.filter(player=gambler.id).update(version=last + 2, held=1000)
    wait((last - first + 1) * MINUTES_A_ROUND * 60, sweep=False)
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # As autovacuum would have.


def work_for(client, path):
    """Rows read by PostgreSQL, or instructions run by SQLite."""
    if connection.vendor == "sqlite":
        ticks = []
        connection.connection.set_progress_handler(lambda: ticks.append(1), 10)
        assert client.get(path).status_code == 200
        connection.connection.set_progress_handler(None, 0)
        return len(ticks)

    def rows_read():
        with connection.cursor() as cursor:
            cursor.execute("SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class"
                           " WHERE relnamespace = 'public'::regnamespace")  # fmt: skip
            return int(cursor.fetchone()[0])

    before = rows_read()
    assert client.get(path).status_code == 200
    return rows_read() - before


@pytest.mark.slow
def test_pages_cost_the_same_after_a_hundred_thousand_rounds(alice, hers, stack, wait):
    stack(WIN)
    alice.play_round()
    began = clock.now()
    place = f"{began + 2900 * MINUTES_A_ROUND * clock.MINUTE}.{alice.table}.2900"
    paths = [
        *["/history", "/history?outcome=surrender", "/history?table=vegas"],
        *[f"/history?table={alice.table}", f"/history?before={place}"],
        f"/history?before={place}&last_day=2999-01-01&outcome=bust",
        *["/history?outcome=win", "/history?first_day=1999-01-01&last_day=2999-01-01"],
        *["/statement", "/statement?before=100", "/lobby"],
        *["/history/coach", "/practice"],
    ]
    lengthen(alice, began, 2, 3000, wait)
    short = {path: work_for(hers, path) for path in paths}
    lengthen(alice, began, 3001, 100_000, wait)
    long = {path: work_for(hers, path) for path in paths}
    assert all(short.values())
    assert {
        path: (short[path], work) for path, work in long.items() if work > 1.5 * short[path]
    } == {}
