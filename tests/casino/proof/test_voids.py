"""`audit` and `verify` say how many rounds were voided after the deal, and by whom."""

import json
import re

import pytest

from casino.integration import keys
from casino.proof.checkpoints.stored import current_key
from casino.proof.checks.findings import MOST_LISTED
from casino.proof.database import plan
from casino.proof.marks import mark
from casino.proof.models import AuditRun, StoredMark
from casino.proof.reporting import void_lines
from ledger import clock
from ledger.models import Player
from ledger.packing import pack_up_to
from tables.writing import operating
from tests.casino.console.pages import address, text
from tests.casino.proof.everything import deal_until_a_decision, use_key
from tests.support.gambler import Gambler

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def boss(db):
    return Player.objects.create_superuser("boss")


@pytest.fixture
def void(wait):
    def deal_and_void(gambler, actor):
        deal_until_a_decision(gambler, wait)
        number = gambler.view["round"]
        operating.void_round(gambler.table, number, actor, "A dispute")
        return number

    return deal_and_void


def said(ran):
    assert ran.status == 0, ran.out
    return re.findall(r"^(?:Voided after the deal|  by ).*", ran.out, re.MULTILINE)


def test_a_void_before_the_deal_is_not_mentioned(played, boss, wait, both):
    operating.void_round(played.table, played.bet()["view"]["round"], boss.pk, "A slip")
    assert list(map(said, both())) == [[], []]


def test_staff_keys_the_command_line_and_the_site_are_told_apart(
    played, boss, void, wait, both, monkeypatch
):
    key = keys.find(keys.make("shop", ["rounds:void"]))
    for actor in (boss.pk, key.pk, boss.pk, None, boss.pk):
        void(played, actor)
    deal_until_a_decision(played, wait)
    operating.record_restore("From a backup")
    deal_until_a_decision(played, wait)
    use_key(monkeypatch, b"b")

    def lines(boss_name="", key_name=""):
        return [
            "Voided after the deal: 7",
            f"  by account {boss.pk}{boss_name}: 3",
            "  by the site itself, after a restore or a new dealing key: 2",
            f"  by account {key.pk}{key_name}: 1",
            "  by the command line: 1",
        ]

    # An export holds no names.
    expected = [lines(" (boss)", f" (key {key.pk}: shop)"), lines()]
    assert list(map(said, both())) == expected
    pack_up_to(clock.NEVER)
    monkeypatch.setattr(plan, "MOST_STREAMS_IN_A_PART", 1)
    assert list(map(said, both())) == expected


def test_every_kind_of_audit_counts_each_void_once(played, boss, void, wait, casino):
    void(Gambler(), boss.pk)  # This table is idle from now on.
    void(played, boss.pk)
    deal_until_a_decision(played, wait)
    assert said(casino("audit"))[0] == "Voided after the deal: 2"
    operating.void_round(played.table, played.view["round"], boss.pk, "In play at the mark")
    expected = ["Voided after the deal: 3", f"  by account {boss.pk} (boss): 3"]
    # Between them, the two rolling audits read every stream again from its start.
    for days, option in [(0, "--new"), (0, "--new"), (14, "--slice"), (14, "--slice")]:
        wait(days * 86_400, sweep=False)
        ran = casino("audit", option)
        assert "Taken on trust" in ran.out
        assert said(ran) == expected


def test_a_mark_that_has_no_count_is_not_started_from(played, boss, void, casino):
    void(played, boss.pk)
    casino("audit")
    fields = json.loads(StoredMark.objects.get().text)
    del fields["voids"]
    older = json.dumps(fields)
    StoredMark.objects.update(text=older, signature=current_key().sign(mark._message(older)).hex())
    ran = casino("audit", "--new")
    assert "another release left the mark" in ran.out
    assert said(ran)[0] == "Voided after the deal: 1"


@pytest.mark.postgresql_too
def test_the_console_names_the_actors_and_a_key_gets_only_the_count(
    played, boss, void, casino, console_client, client
):
    void(played, boss.pk)
    casino("audit")
    page = text(console_client(boss).get(address("audits")))
    assert f"Voided after the deal: 1 by account {boss.pk} (boss): 1" in page
    path = f"/api/v1/operator/audits/{AuditRun.objects.get().pk}"
    headers = {"Authorization": f"Bearer {keys.make('shop', ['audits:read'])}"}
    answer = client.get(path, headers=headers)
    assert answer.json()["voided_after_deal"] == 1
    assert "boss" not in answer.text
    AuditRun.objects.update(voids=None)  # As an earlier release stored it.
    assert client.get(path, headers=headers).json()["voided_after_deal"] is None


def test_a_forged_ledger_cannot_flood_the_result_with_actors():
    lines = list(void_lines({str(actor): 2 for actor in range(MOST_LISTED + 5)}, {}))
    assert (len(lines), lines[-1]) == (MOST_LISTED + 2, "  by others: 10")
