"""A ledger written in format version 1 must open, audit and rebuild in every later release.

format-1.jsonl holds the rows of one, with every type of event that release 0.1.0 wrote.
format-1-additions.jsonl has what came later: rounds without a hole card, aces split again, events
dated ahead of the clock, and numbered restores. format-1-closures.jsonl has closed tables, retired
games and an approved adjustment. format-1-transfers.jsonl has transfers, and format-1-rooms.jsonl
has rooms. format-1-access.jsonl has a key's own protections, a revoked key, a change of rights and
a closed account. format-1-invitations.jsonl has a withdrawn invitation, and
format-1-joining.jsonl a change of who may join. format-1-tournaments.jsonl has rooms of engine 2:
a weekly tournament of the house, and one with bots. Never write any of them again: add a file
beside them.
"""

import json
from pathlib import Path
from typing import NamedTuple

import pytest
from msgspec.structs import asdict, replace

from casino.proof.database.projections import PROJECTIONS
from casino.proof.models import StoredCheckpoint
from ledger import clock
from ledger.models import Event, Player, Wallet
from tables import models
from tables.blackjack.rules import NEW_GAME, Rules
from tables.reading import stored_rounds
from tests.casino.proof.everything import ALL_TYPES
from tests.support.dealers import deal_from
from tests.support.gambler import Gambler, plain
from tests.support.notes import keep_notes_in


class Returning(Gambler):
    def __init__(self, table):
        self.id, self.table = table.owner_id, table.id
        Player.objects.create(pk=self.id, username="returning")


class Stored(NamedTuple):
    file: str
    wallets: list[tuple[int, int]]  # Each one's balance, and the chips that it has on a table.
    rounds: int
    checkpoints: int

    @property
    def rows(self):
        return list(map(json.loads, Path(__file__).with_name(self.file).read_text().splitlines()))


LEDGERS = [
    Stored("format-1.jsonl", [(100_000, 0), (98_500, 0), (98_000, 1000)], 21, 2),
    Stored("format-1-additions.jsonl", [(93_000, 2000)], 6, 1),
    Stored("format-1-closures.jsonl", [(2_099_000, 1000)], 0, 1),
    Stored("format-1-transfers.jsonl", [(2500, 1000)], 4, 1),
    Stored("format-1-rooms.jsonl", [*[(100_000, 0)] * 5, (99_000, 1000)], 9, 1),
    Stored("format-1-access.jsonl", [(99_000, 1000), (0, 0)], 4, 1),
    Stored("format-1-invitations.jsonl", [(99_000, 1000)], 6, 1),
    Stored("format-1-joining.jsonl", [(99_000, 1000)], 6, 2),
    Stored(
        "format-1-tournaments.jsonl", [*[(100_000, 0)] * 4, (0, 0), (0, 0), (99_000, 1000)], 9, 1
    ),
]


@pytest.fixture(params=LEDGERS, ids=lambda stored: stored.file)
def old_ledger(request, owner, monkeypatch, casino, tmp_path):
    # Two of the ledgers begin alike, so each would take the other's journal for its own.
    keep_notes_in(monkeypatch, tmp_path / "commits")
    for model in (Event, *(projection.model for projection in PROJECTIONS)):
        model.objects.all().delete()
    rows = request.param.rows
    columns = ("stream", "version", "type", "at", "payload")
    Event.objects.bulk_create(
        Event(**dict(zip(columns, row[1:6], strict=True)), hash=bytes.fromhex(row[6]))
        for row in rows
        if row[0] == "event"
    )
    StoredCheckpoint.objects.bulk_create(
        StoredCheckpoint(*row[1:]) for row in rows if row[0] == "checkpoint"
    )
    monkeypatch.setenv("CASINO_SIGNING_KEY", "ab" * 32)
    deal_from(monkeypatch, b"b" * 32, lambda: "00" * 16)
    assert casino("rebuild").status == 0
    return request.param


def test_the_stored_ledgers_hold_every_type_of_event():
    assert {row[3] for stored in LEDGERS for row in stored.rows if row[0] == "event"} == ALL_TYPES


def test_it_rebuilds_to_the_same_balances_and_passes_the_audit(old_ledger, both):
    wallets = Wallet.objects.order_by("pk").values_list("balance", "held")
    assert list(wallets) == old_ledger.wallets
    for ran in both():
        assert ran.status == 0, ran.out
        assert "no matching checkpoint" not in ran.out


def test_a_rule_that_was_left_out_keeps_its_meaning():
    """Add a new rule here, with the value that plays as the game did without it. Change none."""
    assert asdict(Rules()) == {
        "decks": 6, "penetration": 75, "hit_soft_17": False, "blackjack_pays": "3:2",
        "insurance_stake": "1/2", "peek": "ace_ten", "double_on": "any", "double_after_split": True,
        "max_hands": 2, "resplit_aces": False, "surrender": False, "spots_per_player": 3,
        "min_bet": 100, "max_bet": 50_000, "bet_seconds": 15, "turn_seconds": 20,
        "private_turn_seconds": 300, "shuffle_seconds": 3,
    }  # fmt: skip


@pytest.mark.sqlite_only
def test_a_new_default_reaches_new_games_and_nothing_stored(old_ledger, casino, monkeypatch):
    before = [game.current for game in models.Game.objects.order_by("name")]
    events = list(Event.objects.order_by("stream", "version").values_list("payload", "hash"))
    default = replace(NEW_GAME, resplit_aces=True)
    monkeypatch.setattr("casino.management.commands.game.NEW_GAME", default)
    assert casino("game", "fresh", "max_hands=4").status == 0
    assert [casino(command).status for command in ("rebuild", "audit")] == [0, 0]
    assert models.Game.objects.get(name="fresh").current.rules.resplit_aces
    older = models.Game.objects.exclude(name="fresh").order_by("name")
    assert [game.current for game in older] == before
    kept = Event.objects.exclude(stream="game:fresh").order_by("stream", "version")
    assert list(kept.values_list("payload", "hash")) == events


@pytest.mark.sqlite_only
def test_its_rounds_still_give_records_that_verify(old_ledger, casino, save):
    records = [plain(stored_rounds.record_of(round)) for round in models.Round.objects.all()]
    assert [casino("verify", save(record)).status for record in records] == [0] * old_ledger.rounds


def test_its_open_round_can_be_played_to_the_end_and_signed(old_ledger, casino, time_machine):
    table = models.Table.objects.exclude(owner=None).get()
    time_machine.move_to(table.at / clock.SECOND + 1, tick=False)
    gambler = Returning(table)
    while (phase := gambler.view["phase"]) in ("insurance", "playing"):
        gambler.play("pass" if phase == "insurance" else "stand")
    assert gambler.wallet_state.held == 0
    assert (
        f"Signed checkpoint {old_ledger.checkpoints + 1}, with 2 streams"
        in casino("checkpoint").out
    )
    assert casino("audit").status == 0
