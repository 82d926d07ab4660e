"""What is in the feed, and what is kept out of it."""

from unittest.mock import ANY

import pytest
from django.core.management import call_command
from django.db import transaction

from casino.integration import keys, players
from casino.integration.models import ApiKey
from ledger import clock
from ledger.models import FeedItem, NewFeedItem
from tables.models import Incident, Seat
from tables.writing import cashier, operating, protection
from tests.support.gambler import Gambler


def outsider(outside_id="ann-1", table=None):
    gambler = Gambler.__new__(Gambler)
    gambler.player = players.make(outside_id)
    gambler.id = gambler.player.pk
    cashier.adjust(gambler.id, 50_000, None, "A private remark", None)
    gambler.table = table or operating.open_private_table(gambler.id, "classic")
    return gambler


def test_a_round_is_one_item_once_it_has_ended(new_reader, stack):
    ann, reader = outsider(), new_reader()
    stack("TS 9S 9H TD 7C 8C")
    ann.deal(1000, 500)
    ann.play("stand")
    assert reader.new() == []
    round_id = ann.play("stand")["view"]["last_round"]
    seat = Seat.objects.get()
    assert reader.new() == [
        {
            "id": ANY,
            "type": "round.ended",
            "at": clock.iso(seat.ended_at),
            "data": {
                "id": round_id,
                "table": ann.table,
                "game": "classic",
                "voided": False,
                "players": [{"player": ann.id, "outside_id": "ann-1", "staked": 1500, "net": 500}],
            },
        }
    ]
    assert seat.net == 500


def test_a_voided_round_is_marked_and_wins_nothing(new_reader, stack):
    ann, reader = outsider(), new_reader()
    stack("TS 9H 6D 8C")
    operating.void_round(ann.table, ann.deal()["view"]["round"], None, "A test")
    [(_, data)] = reader.told()
    assert data["voided"]
    assert data["players"] == [{"player": ann.id, "outside_id": "ann-1", "staked": 0, "net": 0}]


def test_a_player_of_the_site_itself_is_a_result_without_an_id(new_reader, stack, wait):
    table = operating.open_table("main-room", "classic", None, "A test")
    ann, other, reader = outsider(table=table), Gambler(table), new_reader()
    stack("TS 9S 9H TD 7C 8C")
    ann.bet(1000)
    other.bet(500, first_spot=2)
    wait(60)
    ann.play("stand")
    other.play("stand")
    [(_, data)] = reader.told()
    assert data["players"] == [
        {"player": ann.id, "outside_id": "ann-1", "staked": 1000, "net": 1000},
        {"player": None, "outside_id": None, "staked": 500, "net": -500},
    ]


def test_only_outside_players_wallets_are_reported_and_without_staffs_words(reader):
    ann = outsider()
    for player in (Gambler().id, ann.id):
        protection.set_limits(player, {"daily_loss": 700}, "operator", None, "A private remark")
        state = protection.take_break(player, clock.DAY)
        protection.set_suspended(player, True, None, "A private remark")
    who = {"player": ann.id, "outside_id": "ann-1"}
    limit = {"kind": "daily_loss", "setter": "operator", "value": 700, "effective_at": ANY}
    assert reader.told() == [
        ("balance.adjusted", who | {"amount": 50_000, "balance": 50_000}),
        ("limit.set", who | limit | {"by": "staff"}),
        ("break.taken", who | {"until": clock.iso(state.terms.break_until)}),
        ("suspension.changed", who | {"suspended": True, "by": "staff", "suspended_by": ["staff"]}),
    ]


def test_an_outside_id_goes_with_the_account(reader):
    ann = outsider()
    ann.play_round()
    assert b"ann-1" in reader.get().content
    players.close(ann.player, None)
    assert b"ann-1" not in reader.get().content
    told = reader.told()
    assert told[0][1]["player"] == ann.id
    assert told[-1] == ("player.closed", {"player": ann.id, "outside_id": None})
    assert "ann-1" not in str(list(FeedItem.objects.values()))


def test_an_alarm_is_reported_once_and_without_its_details(reader):
    Incident.objects.create(at=1, kind="sign_in_failed")
    Incident.objects.create(at=1, kind="improbable_player", subject="bob", detail="Bob won").save()
    assert reader.told() == [("alarm.raised", {"kind": "improbable_player"})]


def test_an_item_is_lost_with_its_event(reader):
    with transaction.atomic():
        outsider().play_round()
        assert NewFeedItem.objects.count() == 2
        transaction.set_rollback(True)
    assert reader.new() == []


def test_nothing_is_written_without_a_reader_and_a_gap_is_marked(new_reader):
    keys.make("blind", ["players"])
    ann = outsider()
    ann.play_round()
    Incident.objects.create(at=1, kind="audit_failed")
    assert not NewFeedItem.objects.exists()
    first, second = new_reader(), new_reader()
    for key in ApiKey.objects.filter(name="shop"):
        ann.play_round()
        keys.revoke(key, None, "A test", sign_out=False)
    ann.play_round()
    third = new_reader()
    third.cursor = first.cursor
    assert second.get().status_code == 401
    assert [kind for kind, _ in third.told()] == ["round.ended", "round.ended", "feed.resumed"]


@pytest.mark.parametrize("command", ["rebuild", "audit"])
def test_reading_the_ledger_again_repeats_no_item(reader, command):
    ann = outsider()
    ann.play_round()
    assert len(reader.new()) == 2
    protection.take_break(ann.id, clock.DAY)
    call_command(command)
    assert [kind for kind, _ in reader.told()] == ["break.taken"]
