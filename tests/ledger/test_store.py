import hashlib
import json
import sqlite3

import pytest
from django.db import DatabaseError, connection, models, transaction
from django.test.utils import isolate_apps

from ledger import keys, sql, store
from ledger.chain import link
from ledger.models import Event, Row
from tests.support.gambler import Gambler


def test_the_hash_is_as_the_format_documents_it(db):
    gambler = Gambler()
    gambler.play_round()
    previous, entries = bytes(32), list(store.read(f"table:{gambler.table}"))
    for stream, version, kind, at, payload, stored in entries:
        fields = [1, previous, stream.encode(), version, kind.encode(), at, payload.encode()]
        parts = [each.to_bytes(8) if isinstance(each, int) else each for each in fields]
        previous = hashlib.sha256(b"".join(len(p).to_bytes(4) + p for p in parts)).digest()
        assert stored == previous
        assert not {"version", "type", "at"} & set(json.loads(payload))
    assert [entry.version for entry in entries] == list(range(1, len(entries) + 1))
    assert len(entries) > 10


def test_fields_cannot_slide_into_each_other():
    assert link(bytes(32), "ab", 1, "c", 0, b"{}") != link(bytes(32), "a", 1, "bc", 0, b"{}")


@pytest.mark.parametrize(
    "statement", ["UPDATE ledger_event SET at = 0", "DELETE FROM ledger_event", "TRUNCATE"]
)
def test_the_database_refuses_to_change_the_past(db, statement):
    if statement == "TRUNCATE":
        sqlite = connection.vendor == "sqlite"  # Whose nearest thing is a replacing insert.
        replacing = "INSERT OR REPLACE INTO ledger_event SELECT * FROM ledger_event"
        statement = replacing if sqlite else "TRUNCATE ledger_event"
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        connection.cursor().execute(statement)
    assert Event.objects.exists()


def test_time_never_goes_back_within_a_stream(db, wait):
    gambler = Gambler()
    gambler.bet()
    wait(-3600)
    gambler.play_round()
    for stream in (f"table:{gambler.table}", f"wallet:{gambler.id}"):
        times = [entry.at for entry in store.read(stream)]
        assert times == sorted(times)


def test_a_stream_is_found_at_any_moment_and_read_across_pages(db, ledger_page):
    ledger_page(3)
    gambler = Gambler()
    gambler.play_round()
    stream = f"table:{gambler.table}"
    entries = list(store.read(stream))
    assert len(entries) == gambler.view["version"]
    for moment in {entry.at + nudge for entry in entries for nudge in (-1, 0)}:
        assert store.version_at(stream, moment) == sum(entry.at <= moment for entry in entries)


def test_a_key_is_made_once_for_its_owner_alone_and_the_environment_wins(tmp_path, monkeypatch):
    key = keys.read_or_create(tmp_path, "some")
    assert keys.read_or_create(tmp_path, "some") == key
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600]
    (tmp_path / "some.key").write_bytes(b"\xef\xbb\xbf" + key.encode() + b"\r\n")
    assert keys.read(tmp_path, "some") == key
    monkeypatch.setenv("CASINO_SOME_KEY", " other ")
    assert keys.read(tmp_path, "some") == "other"


@isolate_apps("ledger")
def test_many_rows_of_many_columns_are_written(db):
    names = [f"column{number}" for number in range(20)]
    fields = {name: models.IntegerField() for name in names}
    wide = type("Wide", (Row,), {"__module__": "ledger.models", **fields})
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE TABLE ledger_wide ({', '.join(f'{n} integer' for n in names)})")
    if connection.vendor == "sqlite":  # SQLite's own default, which some builds raise.
        connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 32_766)
    writes = sql.Writes()
    writes.rows[wide] = [(number,) * 20 for number in range(2000)]
    writes.flush(with_events=True)
    assert sql.select("SELECT count(DISTINCT column19) FROM ledger_wide") == [(2000,)]
