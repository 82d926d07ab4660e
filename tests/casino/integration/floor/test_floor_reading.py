import io
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.core.management.base import CommandError

from casino.console.models import Look
from casino.integration.api.floor import reports, rounds
from casino.proof.models import AuditRun
from ledger.clock import today
from ledger.models import Wallet
from tables.writing import operating
from tests.support.gambler import Gambler

WIN, LOSS = "TS 9H TD 8C", "TS TH 7D 9C"


@pytest.fixture
def play(stack, wait):
    def one_round(gambler, cards, cents=1000):
        stack(cards)
        wait(4)
        return gambler.play_round(cents)

    return one_round


def ids(rows):
    return [row["id"] for row in rows]


def test_a_key_reaches_no_one_elses_player(shop, play):
    operating.open_table("vip", "classic", None, "")
    ann, stranger = shop.player("ann"), Gambler(name="stranger")
    own, hidden = play(ann, WIN), play(stranger, WIN)
    private, stranger.table = stranger.table, "vip"
    shared = play(stranger, LOSS)
    listed = shop.every("rounds")
    assert ids(listed) == [shared, own]
    assert [[each["outside_id"] for each in row["players"]] for row in listed] == [[], ["ann"]]
    for answer in [
        shop.get(f"rounds/{hidden}"),
        shop.get("rounds", table=private),
        shop.get("rounds", player="stranger"),
        shop.get(f"tables/{private}"),
        shop.get(f"players/{stranger.id}/protection"),
        shop.put("players/stranger/suspended", seen=0, suspended=True),
        shop.put(f"tables/{private}/paused", seen=1, paused=True),
        shop.post(f"rounds/{private}-2/void"),
    ]:
        assert answer["error"]["code"] == "not_found"
    assert [row["outside_id"] for row in shop.every("report", by="player")] == ["ann"]
    assert [row["table"] for row in shop.every("report", by="table")] == [ann.table, "vip"]
    assert "stranger" not in str(shop.get(f"rounds/{shared}"))


def test_rounds_are_filtered_and_paged(shop, play, monkeypatch, search_window):
    ann, bob, stranger = shop.player("ann"), shop.player("bob"), Gambler()
    won, lost = play(ann, WIN), play(ann, LOSS, 2000)
    for _ in range(3):
        play(stranger, WIN)
    other = play(bob, WIN, 500)
    monkeypatch.setattr(rounds, "PAGE", 1)
    search_window(2)
    ended = shop.get(f"rounds/{lost}")["ended_at"]
    for query, wanted in [
        ({}, [other, lost, won]),
        ({"player": "ann"}, [lost, won]),
        ({"table": ann.table.upper()}, [lost, won]),
        ({"player": "bob", "table": ann.table}, []),
        ({"outcome": "win", "game": "Classic", "crowd": "people"}, [other, won]),
        ({"least_stake": 2000}, [lost]),
        ({"least_win": 0}, [other, won]),
        ({"since": ended}, [other, lost]),
        ({"until": ended, "voided": "false"}, [lost, won]),
        ({"voided": "true"}, []),
        ({"timed_out": "true"}, []),
    ]:
        assert ids(shop.every("rounds", **query)) == wanted, query


def test_a_keys_looks_are_logged(shop, play):
    ann = shop.player("ann")
    shop.get(f"rounds/{play(ann, WIN)}")
    shop.get("rounds", player="ann")
    shop.get("players/ann/protection")
    shop.get(f"tables/{ann.table}")
    looks = Look.objects.filter(member=shop.key.account, player=ann.player)
    assert {look.what for look in looks} == {"round", "rounds", "page", "table"}


def test_every_report_adds_up_to_the_statement_across_pages(shop, play, wait, monkeypatch):
    ann, bob = shop.player("ann"), shop.player("bob")
    play(ann, WIN)
    wait(86_400)
    shop.put("games/classic/rules", seen=1, rules={"decks": 8})
    play(bob, LOSS, 3000)
    monkeypatch.setattr(reports, "PAGE", 1)
    for by in "day", "game", "table", "player":
        assert sorted(row["net"] for row in shop.every("report", by=by)) == [-3000, 1000], by
    statement = shop.get("statement")
    assert (statement["revenue"], statement["difference"]) == (2000, 0)
    assert statement["first"] == str(today() - timedelta(13))


def test_an_audits_faults_name_only_what_the_key_reaches(shop):
    ann = shop.player("ann")
    Gambler()
    Wallet.objects.update(balance=1)
    with pytest.raises((SystemExit, CommandError)):
        call_command("audit", stdout=io.StringIO())
    report = shop.get(f"audits/{AuditRun.objects.get().pk}")
    assert report["result"] == "failed"
    assert {fault["stream"] for fault in report["faults"]} == {f"wallet:{ann.id}", None}


def test_odd_queries_are_refused(shop):
    for path, query in [
        ("rounds", {"since": "2027-02-30T00:00:00Z"}),
        ("rounds", {"since": "2027-01-01T00:00:00"}),
        ("rounds", {"since": "2027-01-02T00:00:00Z", "until": "2027-01-01T00:00:00Z"}),
        ("rounds", {"least_win": 10**30}),
        *[("rounds", {name: "a\0"}) for name in ("player", "table", "game", "cursor", "typo")],
        ("report", {"last": "0001-01-01"}),
        ("report", {"first": "9999-12-31", "last": "9999-12-31"}),
        ("statement", {"first": "2027-01-02", "last": "2027-01-01"}),
        ("tables", {"cursor": "é"}),
    ]:
        assert shop.get(path, **query)["error"]["code"] == "bad_input", (path, query)
    for path in f"audits/{10**30}", f"rounds/main-{10**30}":
        assert shop.get(path)["error"]["code"] == "not_found"
    widest = {"since": "0001-01-01T00:00:00+23:00", "until": "9999-12-31T23:59:59-23:00"}
    assert shop.every("rounds", **widest) == []
