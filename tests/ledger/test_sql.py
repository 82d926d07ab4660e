"""Bulk writes and look-ups, on whichever database the tests use."""

import pytest
from django.db import IntegrityError, transaction

from ledger import sql, store
from ledger.chain import Entry
from ledger.models import Event


@pytest.mark.parametrize("count", [1, sql._SQLITE_ROWS, 2 * sql._SQLITE_ROWS + 1])
def test_any_number_of_rows_is_written_as_given(db, count):
    text = '{"a":"%s $1 ? \\\\ \\" é"}'
    entries = [Entry("test", n + 1, "kind", 2**62, text, bytes([n]) * 32) for n in range(count)]
    writes = sql.Writes()
    writes.rows[Event] += entries
    writes.flush(with_events=True)
    assert list(store.read("test")) == entries


def test_a_version_that_is_taken_fails_the_whole_write(db):
    first, second = [Entry("test", version, "kind", 0, "{}", bytes(32)) for version in (1, 2)]
    writes = sql.Writes()
    writes.rows[Event] += [first, second, first]
    with pytest.raises(IntegrityError), transaction.atomic():
        writes.flush(with_events=True)
    assert list(store.read("test")) == []
