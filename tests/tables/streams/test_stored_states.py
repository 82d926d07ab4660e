"""A table's stored state that this release cannot read is folded again, whoever reads it."""

import io
import json

import pytest
from django.core.management import call_command

from ledger import clock, sql
from tables import models
from tables.blackjack.state import Table
from tables.models import table_states
from tables.writing import tasks, writer
from tests.support.gambler import Gambler

OTHER_VERSIONS = {
    "release 0.1.0": lambda state: state[:25],
    "a later release": lambda state: [table_states.VERSION + 1, [*state[:4], 999, *state[5:]]],
}


def store(table, rewrite):
    row = models.Table.objects.filter(id=table)
    row.update(state=json.dumps(rewrite(json.loads(row.get().state)[1])))
    return row


@pytest.fixture
def ann(db, stack):
    """In the middle of a split, in her second round."""
    ann = Gambler()
    ann.play_round()
    stack("8S 6H 8D TC AH TD KS")
    ann.deal(1000)
    ann.play("split")
    return ann


@pytest.mark.parametrize("rewrite", [*OTHER_VERSIONS.values(), lambda state: {"damaged": 1}])
def test_every_reader_gets_the_same_table_and_the_round_goes_on(ann, rewrite):
    state, view = models.Table.objects.get(id=ann.table).current, ann.view
    row = store(ann.table, rewrite)
    assert row.get().current == state
    assert (ann.view["spots"], ann.view["round"]) == (view["spots"], 2)
    assert ann.table in tasks.tables_started_ahead(clock.now() - 60 * clock.MINUTE)
    ann.play("stand")
    assert json.loads(row.get().state)[0] == table_states.VERSION


@pytest.mark.parametrize("version", OTHER_VERSIONS)
def test_the_audit_accepts_another_version_and_a_rebuild_rewrites_it(db, version, ready_database):
    ann = Gambler()
    ann.deal(1000)
    written = models.Table.objects.get(id=ann.table).state
    row, out = store(ann.table, OTHER_VERSIONS[version]), io.StringIO()
    call_command("audit", stdout=out)
    call_command("rebuild", stdout=out)
    assert "with 0 rows rebuilt" in out.getvalue()
    assert row.get().state == written


def test_a_remembered_state_is_the_one_that_its_row_decodes_to(ann):
    row = models.Table.objects.get(id=ann.table)
    remembered = row.current
    assert row.current is remembered
    table_states.encode_state(Table(ann.table))  # Only the latest state of a table is remembered.
    assert row.current is not remembered
    assert row.current == remembered


def test_a_row_that_changes_at_the_same_version_is_read_afresh(ann):
    """A restore, a rebuild or another process may write it."""
    row = store(ann.table, lambda state: [table_states.VERSION, [*state[:4], 999, *state[5:]]])
    assert row.get().current.round == 999
    assert ann.play("stand")["view"]["round"] == 999


def test_the_state_that_a_failed_batch_encoded_is_never_used(ann, monkeypatch):
    before = models.Table.objects.get(id=ann.table).current
    with monkeypatch.context() as failing:
        failing.setattr(sql.Writes, "flush", lambda writes: 1 / 0)
        [failed] = writer.submit([ann.request("stand")])
    assert failed.refusal.code == "unavailable"
    [done] = writer.submit([ann.request("stand")])
    assert done.before == before


def test_only_so_many_states_are_remembered():
    for number in range(2 * table_states.REMEMBERED_TABLES + 1):
        table_states.encode_state(Table(f"table-{number}"))
        assert len(table_states._last_encoded) <= table_states.REMEMBERED_TABLES
