"""A release with a second engine finishes and proves the first one's rounds."""

import json

import pytest

from casino.proof.round_check import check_round
from tables import models
from tables.blackjack import events as e
from tables.blackjack.croupier import Croupier
from tables.reading import stored_rounds
from tests.casino.proof.everything import deal_until_a_decision
from tests.support.gambler import plain

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def upgrade(monkeypatch):
    """To a release whose second engine pays every hand one chip more."""
    emit = Croupier.emit

    def generous(croupier, event):
        if croupier.table.engine >= 2 and isinstance(event, e.HandSettled):
            event.paid += 100
        emit(croupier, event)

    def install():
        monkeypatch.setattr(e, "ENGINE", 2)
        monkeypatch.setattr(Croupier, "emit", generous)

    return install


def bonus(record):
    """What the round paid beyond the first engine's prizes."""
    [spot] = record["spots"]
    prizes = {"blackjack": 3, "win": 2, "push": 0, "lose": -2}
    return spot["net"] - prizes[spot["hands"][0]["outcome"]] * spot["bet"] // 2


def test_each_round_is_finished_and_proved_by_the_engine_that_opened_it(
    played, upgrade, wait, both, casino, save
):
    deal_until_a_decision(played, wait)
    upgrade()
    while (phase := played.view["phase"]) in ("insurance", "playing"):
        played.play("pass" if phase == "insurance" else "stand")
    wait(4)  # In case the shoe is being shuffled.
    played.play_round()

    rounds = list(models.Round.objects.filter(table=played.table).order_by("number"))
    records = [plain(stored_rounds.record_of(round)) for round in rounds]
    earlier = len(rounds) - 1
    assert list(map(bonus, records)) == [0] * earlier + [100]
    assert [record.get("engine") for record in records] == [None] * earlier + [2]
    for ran in both():
        assert (ran.status, f"{len(rounds)} rounds dealt again" in ran.out) == (0, True)
    for round, record in zip(rounds, records, strict=True):
        assert [result.ok for result in check_round(round)[:3]] == [True] * 3
        assert casino("verify", save(record)).status == 0
        assert casino("verify", save(record | {"events": None})).status == 0
    assert casino("verify", save(records[0] | {"engine": 2})).names("`engine` is 2")
    assert casino("verify", save(records[0] | {"engine": 3})).names("later release")


def test_a_table_may_not_go_back_to_an_earlier_engine(played, upgrade, owner, both):
    upgrade()
    played.play_round()
    played.play_round()
    opening = played.event("round_opened", 5)
    assert json.loads(opening.payload)["engine"] == 2
    latest = type(opening).objects.filter(stream=played.stream).latest("version")
    owner.edit(latest, engine=1)
    owner.rehash(played.stream)
    for ran in both():
        assert ran.names(f"version {latest.version}", "has engine 1", "gives engine 2")


def test_a_round_of_a_later_engine_is_not_played_by_an_earlier_one(played, upgrade, monkeypatch):
    upgrade()
    played.play_round()
    monkeypatch.setattr(e, "ENGINE", 1)
    version = played.view["version"]
    assert "error" in played.send("bet", bets={1: 1000})
    assert played.view["version"] == version
