import random
from contextlib import contextmanager

import pytest
from django.db import DatabaseError, connection, transaction

from ledger import clock, packing, packs, store
from ledger.chain import GENESIS, Entry, link
from ledger.models import Event, Pack

STREAM = "room:of-a-later-release"


@pytest.fixture
def entries(db, ledger_page, pack_size):
    """A stream of a kind that no code knows, in which several events share each time."""
    pack_size(7)
    ledger_page(5)
    made, head = [], GENESIS
    for version in range(1, 41):
        kind, at, payload = f"kind{version % 6}", 100 + version // 3 * 10, f'{{"é" : {version}}}\n'
        head = link(head, STREAM, version, kind, at, payload.encode())
        made.append(Entry(STREAM, version, kind, at, payload, head))
    Event.objects.bulk_create(Event(**entry._asdict()) for entry in made)
    return made


def rows():
    return sorted(Event.objects.filter(stream=STREAM).values_list("version", flat=True))


def test_every_way_of_reading_gives_the_same_at_each_stage(entries):
    chance = random.Random(21)
    for moment, left in ((0, 2), (100, 3), (165, 21), (165, 21), (clock.NEVER, 40)):
        assert packing.pack_up_to(moment).faults == {}
        assert rows() == [1, *range(left, 41)]
        assert list(store.read(STREAM)) == list(store.read(STREAM, -(2**31))) == entries
        assert list(store.read_back(STREAM)) == entries[::-1]
        assert store.last_versions([STREAM, "none"]) == {STREAM: 40, "none": 0}
        moments = range(95, 240, 5)
        due = [sum(entry.at <= at for entry in entries) for at in moments]
        assert store.versions_at([(STREAM, at) for at in moments]) == due
        for _ in range(15):
            first, last = sorted(chance.sample(range(1, 41), 2))
            assert list(store.read(STREAM, first, last)) == entries[first - 1 : last]
            since = entries[last // 6 * 6 - 1 : last] if last >= 6 else []
            assert store.read_from_last(STREAM, ["kind0"], last) == since
            places = [(STREAM, last), (STREAM, 41), (STREAM, first)]
            both = [entries[last - 1], entries[first - 1]]
            assert store.read_places(places) == {entry[:2]: entry for entry in both}
            assert [entry[:5] for entry in store.read_each(places)] == [each[:5] for each in both]


@pytest.mark.parametrize("backwards", [False, True])
def test_a_reader_that_is_overtaken_by_packing_misses_nothing(entries, backwards):
    found = []
    for entry in store.read_back(STREAM) if backwards else store.read(STREAM):
        found.append(entry)
        packing.pack_up_to(100 + 6 * len(found))
    assert rows() == [1, 40]
    assert found == (entries[::-1] if backwards else entries)


@pytest.mark.parametrize(
    "statement",
    [
        f"DELETE FROM ledger_event WHERE stream = '{STREAM}' AND version = 1",
        f"DELETE FROM ledger_event WHERE stream = '{STREAM}' AND version = 21",
        "DELETE FROM ledger_event WHERE stream = 'game:classic' AND version = 1",
        "UPDATE ledger_pack SET at = 0",
        "DELETE FROM ledger_pack",
        "TRUNCATE ledger_pack",
    ],
)
def test_the_database_keeps_packs_and_the_rows_that_none_covers(entries, statement):
    packing.pack_up_to(165)
    if connection.vendor == "sqlite" and statement.startswith("TRUNCATE"):
        statement = "INSERT OR REPLACE INTO ledger_pack SELECT * FROM ledger_pack"
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        connection.cursor().execute(statement)


def test_no_row_goes_if_its_pack_reads_back_altered(entries, monkeypatch):
    monkeypatch.setattr(
        Pack._meta.get_field("data"), "get_db_prep_save", lambda value, connection: value[:-1]
    )
    with pytest.raises(DatabaseError, match="read back altered"):
        packing.pack_up_to(clock.NEVER)
    assert (len(rows()), Pack.objects.count()) == (40, 0)


def test_packing_goes_on_from_where_another_process_got_to(entries):
    @contextmanager
    def after_a_rival():
        packing.pack_up_to(115)
        yield

    packing.pack_up_to(clock.NEVER, around_step=after_a_rival)
    assert (rows(), list(store.read(STREAM))) == ([1, 40], entries)


def test_a_broken_chain_is_left_as_the_evidence_that_it_is(entries):
    forged = [entries[-1]._replace(version=version) for version in (41, 42)]
    Event.objects.bulk_create(Event(**entry._asdict()) for entry in forged)
    assert list(packing.pack_up_to(clock.NEVER).faults) == [STREAM]
    assert rows() == [1, *range(37, 43)]
    assert list(store.read(STREAM)) == entries + forged


def test_reading_goes_on_past_a_gap_that_is_longer_than_a_page(entries):
    Event.objects.create(**(stray := entries[-1]._replace(version=900))._asdict())
    packing.pack_up_to(165)
    assert list(store.read(STREAM)) == list(store.read_back(STREAM))[::-1] == [*entries, stray]


def test_any_changed_byte_shows_as_damage_or_changes_nothing(entries):
    packed = packs.pack(entries[0].hash, run := entries[1:9])
    for index in range(len(packed.data)):
        data = bytearray(packed.data)
        data[index] ^= 0x55
        found = packs.unpack(packed._replace(data=bytes(data)), 1, 40)
        assert found == run or [entry[1:3] for entry in found] == [
            (entry.version, packs.DAMAGED) for entry in run
        ]
