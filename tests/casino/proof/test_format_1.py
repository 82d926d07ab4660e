"""A ledger written in format version 1 must open, audit and rebuild in every later release.

format-1.jsonl holds the rows of one, with every type of event. Never write it again: a new format
gets a file of its own beside it.
"""

import json
from pathlib import Path

import pytest

from casino.proof.database.projections import PROJECTIONS
from casino.proof.models import Checkpoint
from ledger import clock
from ledger.models import Event, Player, Wallet
from tables import models
from tables.blackjack.fair import KeyedDealer
from tables.reading import stored_rounds
from tables.writing import dealing
from tests.casino.proof.everything import types_in_ledger
from tests.support.gambler import Gambler, plain


class Returning(Gambler):
    def __init__(self, table):
        self.id, self.table = table.owner_id, table.id
        Player.objects.create(pk=self.id, username="returning")


@pytest.fixture
def old_ledger(owner, monkeypatch, casino):
    for model in (Event, *(projection.model for projection in PROJECTIONS)):
        model.objects.all().delete()
    rows = list(
        map(json.loads, Path(__file__).with_name("format-1.jsonl").read_text().splitlines())
    )
    columns = ("stream", "version", "type", "at", "payload")
    Event.objects.bulk_create(
        Event(**dict(zip(columns, row[1:6], strict=True)), hash=bytes.fromhex(row[6]))
        for row in rows
        if row[0] == "event"
    )
    Checkpoint.objects.bulk_create(Checkpoint(*row[1:]) for row in rows if row[0] == "checkpoint")
    monkeypatch.setenv("CASINO_SIGNING_KEY", "ab" * 32)
    monkeypatch.setattr(dealing, "dealer", lambda: KeyedDealer(b"b" * 32, lambda: "00" * 16))
    assert casino("rebuild").status == 0


def test_it_rebuilds_to_the_same_balances_and_passes_the_audit(old_ledger, both):
    assert len(types_in_ledger()) == 45
    wallets = Wallet.objects.order_by("pk").values_list("balance", "held")
    assert list(wallets) == [(100_000, 0), (98_500, 0), (98_000, 1000)]
    for ran in both():
        assert ran.status == 0, ran.out
        assert "no matching checkpoint" not in ran.out


def test_its_rounds_still_give_records_that_verify(old_ledger, casino, save):
    records = [plain(stored_rounds.record_of(round)) for round in models.Round.objects.all()]
    assert [casino("verify", save(record)).status for record in records] == [0] * 21


def test_its_open_round_can_be_played_to_the_end_and_signed(old_ledger, casino, monkeypatch):
    table = models.Table.objects.exclude(owner=None).get()
    monkeypatch.setattr(clock, "now", lambda: table.at + clock.SECOND)
    gambler = Returning(table)
    while (phase := gambler.view["phase"]) in ("insurance", "playing"):
        gambler.play("pass" if phase == "insurance" else "stand")
    assert gambler.wallet_state.held == 0
    assert "Signed checkpoint 3, with 2 streams" in casino("checkpoint").out
    assert casino("audit").status == 0
