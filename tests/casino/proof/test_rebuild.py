import pytest
from django.apps import apps
from django.db.models import F

from casino.proof.database.projections import PROJECTIONS
from casino.proof.database.reconciling import Reconciler
from ledger.models import Event, NotableEvent, Row, Stack, Transfer, Wallet
from tables import models
from tables.reading.rollups import ROLLUPS
from tables.writing import transfers
from tests.casino.proof.everything import ALL_TYPES, make_history, types_in_ledger
from tests.support.room_table import RoomTable

MODELS = [projection.model for projection in PROJECTIONS]


def all_rows():
    return {model: set(model.objects.values_list()) for model in MODELS}


def delete_projections():
    for model in MODELS:
        model.objects.all().delete()


@pytest.fixture(params=["whole streams", "a few events at a time"])
def any_window(request, audit_window):
    if request.param != "whole streams":
        audit_window(11)


def test_every_model_written_in_bulk_is_a_projection_or_known_not_to_be():
    in_bulk = {model.__name__ for model in apps.get_models() if issubclass(model, Row)}
    others = {"Event", "Heartbeat", "LateCommand", "StoredCheckpoint", "SignedHead"}
    others |= {"StoredMark", "MarkedStream", "NewFeedItem", "FeedItem", "FeedEnd"}
    others |= {rollup.model.__name__ for rollup in ROLLUPS}  # These have checks of their own.
    assert in_bulk - others == {model.__name__ for model in MODELS}


@pytest.mark.slow
def test_deleting_every_projection_loses_nothing(db, wait, monkeypatch, casino, both, any_window):
    make_history(wait, monkeypatch)
    assert types_in_ledger() == ALL_TYPES
    for ran in both():
        assert ran.status == 0, ran.out
        assert "voided without a seed" in ran.out
    before = all_rows()
    delete_projections()
    assert casino("audit").names("[projection]", "is missing")
    ran = casino("rebuild")
    assert f"{sum(map(len, before.values())):,} rows rebuilt" in ran.out
    assert all_rows() == before
    assert "with 0 rows rebuilt" in casino("rebuild").out


@pytest.mark.slow
def test_audit_finds_and_rebuild_repairs_a_change_to_any_projection(played, casino, any_window):
    RoomTable()
    transfers.transfer(played.id, 100, "in", played.id)
    before = all_rows()
    damage = {
        Stack: {"held": 1},
        Transfer: {"version": 1},
        models.Room: {"status": "ended"},
        models.Member: {"presence": "left"},
        Wallet: {"balance": F("balance") + 1},
        NotableEvent: {"amount": 5},
        models.Casino: {"paused": True},
        models.Game: {"rules": "{"},
        models.Table: {"state": "[]", "version": 1},
        models.AcceptedCommand: {"first_version": 1},
        models.Round: {"table": "elsewhere"},
        models.Seat: {"net": 1},
        models.Total: {"rounds": F("rounds") + 1},
    }
    for model in MODELS:
        model.objects.update(**damage[model])
        assert casino("audit").names("[projection]", model._meta.db_table)
        ran = casino("rebuild")
        assert ran.status == 0
        assert model._meta.db_table in ran.out
        assert all_rows() == before


def test_stray_rows_are_found_and_removed(played, casino, any_window):
    before = all_rows()
    strays = [
        (models.AcceptedCommand, {"key": 7}),
        (models.AcceptedCommand, {"key": -(2**63), "table": "ghost"}),
        (models.Round, {"id": "twin"}),
        (models.Round, {"id": "ghost-1", "table": "ghost"}),
        (models.Seat, {"number": 0}),
        (models.Seat, {"number": 99}),
        (models.Total, {"quarter": 0}),
        (models.Total, {"table": "ghost"}),
        (models.Casino, {"id": 2}),
        (NotableEvent, {"version": 999}),
        (NotableEvent, {"stream": "nonsense"}),
        (Wallet, {"player_id": 9999, "version": 0}),
    ]
    for model, changes in strays:
        model.objects.create(**model.objects.values()[0] | changes)
    ran = casino("audit")
    assert len(ran.faults) == len(strays)
    assert all(fault.endswith("follows from no event.") for fault in ran.faults)
    assert casino("rebuild").status == 0
    assert all_rows() == before


def test_rebuild_leaves_a_broken_stream_alone_and_repairs_the_others(played, owner, casino):
    balance, event = played.wallet_state.balance, played.event("hand_settled")
    owner.edit(event, paid=7777)
    Wallet.objects.update(balance=0)
    net = played.round(2).net
    assert casino("rebuild").names("[chain]", played.place(event))
    assert (played.round(2).net, played.wallet_state.balance) == (net, balance)


@pytest.mark.parametrize("first_lost", [1, 20])
def test_rebuild_does_not_paper_over_a_lost_tail_unless_told_to(played, owner, casino, first_lost):
    owner.remove(played.stream, first_lost)
    before = all_rows()
    assert casino("rebuild").names(f"{played.stream}, version {first_lost}", "cut off")
    assert all_rows() == before
    assert casino("rebuild", "--accept-loss", played.stream).status == 0
    assert not models.Table.objects.filter(id=played.table, version__gte=first_lost).exists()
    assert models.Incident.objects.get(kind="loss_accepted").subject == played.stream
    assert casino("audit").names("[payment]", played.wallet)


@pytest.mark.parametrize("command", ["audit", "rebuild"])
def test_play_after_the_cut_is_neither_a_fault_nor_undone(
    played, casino, monkeypatch, any_window, command
):
    finish, events = Reconciler.finish, Event.objects.count()

    def play_then_finish(reconciler):
        played.play_round()
        finish(reconciler)

    with monkeypatch.context() as patch:
        patch.setattr(Reconciler, "finish", play_then_finish)
        ran = casino(command)
    assert f"OK: {events} events" in ran.out
    assert "Repaired" not in ran.out
    assert casino("audit").status == 0
