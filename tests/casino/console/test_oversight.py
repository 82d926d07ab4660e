"""Significant events, audits and downloads."""

import re
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.core.management import CommandError, call_command
from django.db.models import F

from casino.accounts.access import names
from casino.console.access import staff
from casino.proof import runs
from casino.proof.models import AuditRun
from casino.proof.tasks import checkpoint
from ledger.models import Player, Wallet
from tables import models
from tables.writing import cashier, operating, tasks
from tests.casino.console.pages import address, every_page, rows, text
from tests.support import console_tour
from tests.support.gambler import Gambler


def significant(console, **query):
    return rows(console.get(address("significant"), query))


def test_a_win_is_large_from_500_chips(console, ann, play):
    play(ann, "win", 49_900)
    round = play(ann, "win", 50_000)
    [row] = significant(console, kind="wins")
    assert row.endswith(f"Large win ann {round} Won 500 chips, having staked 500.")


def test_a_table_that_is_set_aside_is_reported(console, stack, wait, failing_tables):
    stack("TS 9H TD 8C")
    broken = Gambler()
    broken.deal()
    failing_tables.add(broken.table)
    for _ in range(tasks.FAILURES_BEFORE_SETTING_ASIDE):
        wait(301)
    assert f"Table set aside {broken.table}" in significant(console, kind="alarms")[0]
    assert f"Table {broken.table} is set aside" in text(console.get(address("index")))


def test_pages_miss_and_repeat_nothing_when_many_events_share_a_time(console, ann, boss):
    for number in range(60):
        models.Incident.objects.create(at=5 + number // 40, kind="test", detail=str(number))
    cashier.adjust(ann.id, 1, boss.pk, "Newest", None)
    found, pages = every_page(console, address("significant"))
    assert (found[0].reason, pages) == ("Newest", 3)
    assert [each.details for each in found[-60:]] == [[str(n)] for n in range(59, -1, -1)]
    assert len(significant(console, since="2001-01-01T00:00")) == len(found) - 60


@pytest.mark.sqlite_only
def test_a_failed_audit_shows_on_every_page_that_should_tell_of_it(console, ann):
    Wallet.objects.update(balance=F("balance") + 1)
    with pytest.raises(CommandError):
        call_command("audit", verbosity=0)
    assert "Last audit Failed" in text(console.get(address("index")))
    assert "Audit failed" in significant(console, kind="alarms")[0]
    assert rows(console.get(address("audits")))[0].startswith(f"projection wallet:{ann.id}")


def test_a_running_audit_shows_its_progress_and_is_not_started_twice(console):
    run = runs.register(AuditRun.Origin.CONSOLE, None)
    AuditRun.objects.update(events_done=1500, events_total=6000)
    response = console.post(address("start-audit"), follow=True)
    assert "An audit is already running" in response.text
    assert f"Audit {run.pk} is running 1,500 of 6,000 events" in text(response)
    assert 'value="25"' in response.text


def test_the_downloads_are_all_that_verify_needs(console, ann, tmp_path, capsys):
    ann.play_round()
    checkpoint()
    for name in ("export", "checkpoints", "public-key"):
        response = console.get(address(name))
        assert response["Content-Disposition"].startswith("attachment")
        (tmp_path / name).write_bytes(b"".join(response.streaming_content))
    evidence = {"checkpoint": tmp_path / "checkpoints", "public_key": tmp_path / "public-key"}
    call_command("verify", tmp_path / "export", verbosity=0, **evidence)
    assert "OK" in capsys.readouterr().out


def test_the_evidence_passes_the_command_on_the_page(console, ann, tmp_path, monkeypatch, capsys):
    ann.play_round()
    checkpoint()
    command = re.search("<code>casino (.*?)</code>", console.get(address("audits")).text)[1]
    ZipFile(BytesIO(console.get(address("evidence")).getvalue())).extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    call_command(*command.split(), verbosity=0)
    assert "--checkpoint" in command
    assert "\nOK" in capsys.readouterr().out


@pytest.mark.sqlite_only
def test_an_audit_shows_its_kind_and_what_it_took_on_trust(console, ann):
    for _ in range(2):
        call_command("audit", "--new", verbosity=0)
    first, second = (
        text(console.get(address("audit", run.pk))) for run in AuditRun.objects.order_by("id")
    )
    assert "Kind: Complete Checked the whole ledger" in first
    assert "Kind: New play Checked 0 new events" in second
    assert "Taken on trust" in second
    assert "New play" in rows(console.get(address("audits")))[0]


def test_an_audits_page_has_its_randomness_report(console, ann):
    ann.play_round()
    call_command("audit", verbosity=0)
    run = AuditRun.objects.get()
    assert "Too few cards have been dealt" in text(console.get(address("audits")))
    page = text(console.get(address("audit", run.pk)))
    assert f"Randomness {run.randomness.cards} cards" in page
    assert "156 too few cards" in page


def test_a_lost_signing_key_is_explained(console, settings, tmp_path):
    checkpoint()
    settings.DATA_DIR = tmp_path
    for name in ("public-key", "evidence"):
        assert "The signing key is missing" in console.get(address(name), follow=True).text


@pytest.mark.slow
def test_hostile_names_and_reasons_stay_text_on_every_page(console, boss, stack, wait):
    hostile = "<img src=x onerror=alert(1)>\"'{{7*7}}"
    stack("TS 9H TD 8C")
    mallory = Gambler("classic", name=hostile)
    seen = mallory.deal(50_000)["view"]["version"]
    wait(21)
    mallory.refusal("hit", version=seen)
    cashier.adjust(mallory.id, 1, boss.pk, hostile, "classic-1")
    operating.set_table_paused("classic", True, boss.pk, hostile)
    operating.open_private_table(mallory.id, "vegas")
    staff.add("newcomer", [], boss, hostile)
    names.give(Player.objects.get(username="newcomer"), f"{hostile}2")
    names.give(boss, f"{hostile}3")
    pages = console_tour.addresses() | {"search": f"{address('search')}?q=<img"}
    showing = set()
    for name, path in pages.items():
        markup = console.get(path).text
        assert "<img src=x" not in markup, name
        showing |= {name} if "&lt;img src=x" in markup.partition("<main")[2] else set()
    assert showing >= {"index", "round", "rounds", "player", "table", "search", "significant"}
