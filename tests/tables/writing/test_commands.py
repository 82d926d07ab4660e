"""Retries, stale versions and refusals, through the real write path."""

import pytest

from ledger import sql
from ledger.models import Event
from tables import models
from tables.writing import writer
from tables.writing.messages import Request
from tests.support.gambler import Gambler, event_types
from tests.support.statements import statements

pytestmark = pytest.mark.django_db


def test_a_round_writes_an_event_for_each_bet_card_decision_and_settlement(stack):
    stack("TS 9H 6D 8C 4S")
    gambler = Gambler()
    replies = [gambler.bet(1000), *map(gambler.play, ["deal", "hit", "stand"])]
    assert [event_types(reply) for reply in replies] == [
        ["bet_placed"],
        ["bets_closed", "card_dealt", "dealer_drew", "card_dealt", "hole_dealt"],
        ["hand_hit", "card_dealt"],
        ["hand_stood", "hole_turned", "hand_settled", "round_settled", "round_opened"],
    ]
    money = [(reply["view"]["you"]["balance"], reply["view"]["you"]["held"]) for reply in replies]
    assert money == [(99_000, 1000)] * 3 + [(101_000, 0)]


def test_a_repeat_gets_its_first_events_and_the_current_view_and_changes_nothing(stack):
    stack("2S 9H 3D 8C 4S 5S")
    gambler = Gambler()
    gambler.deal()
    hit = gambler.request("hit")
    first = gambler.submit(hit)
    latest = gambler.play("hit")["view"]["version"]
    events = Event.objects.count()
    again = gambler.submit(hit)
    assert again["events"] == first["events"]
    assert again["view"]["version"] == latest
    assert Event.objects.count() == events


def test_a_repeat_within_one_batch_is_played_once():
    gambler = Gambler()
    bet = gambler.request("bet", bets={1: 1000})
    first, second = writer.submit([bet, Request(bet.table, bet.command)])
    assert first.entries == second.entries
    assert gambler.wallet_state.version == 2


def test_an_id_is_refused_with_another_table_version_or_content_but_is_free_to_others():
    gambler = Gambler()
    sent = {"id": "same", "version": 3, "bets": {1: 1000}}
    gambler.play("bet", **sent)
    assert gambler.refusal("bet", **sent | {"version": 4}) == "id_reused"
    assert gambler.refusal("bet", **sent | {"bets": {1: 2000}}) == "id_reused"
    assert gambler.refusal("bet", **sent | {"client_seed": "x"}) == "id_reused"
    gambler.table = "classic"
    assert gambler.refusal("bet", **sent) == "id_reused"
    Gambler("classic").play("bet", **sent)


def test_a_refusal_is_not_remembered():
    gambler = Gambler()
    assert gambler.refusal("deal", id="again") == "illegal_move"
    gambler.bet()
    gambler.play("deal", id="again")


@pytest.mark.parametrize(
    ("cards", "play"),
    [
        ("TS TH 9C 8S 8H 8D", "stand"),
        ("2S 2H 9C 3S 3H 8D 2D 2C", "hit"),
        ("TS TH AC 8S 8H 8D", "insure"),
        ("TS TH AC 8S 8H 8D", "pass"),
    ],
)
def test_a_double_click_does_not_act_on_the_next_hand(stack, cards, play):
    stack(cards)
    gambler = Gambler()
    gambler.deal(1000, 1000)
    first, second = writer.submit([gambler.request(play), gambler.request(play)])
    assert first.refusal is None
    assert second.refusal.code == "stale"
    assert models.LateCommand.objects.get().type == play


def test_a_bet_on_last_rounds_view_or_a_future_one_is_stale():
    gambler = Gambler()
    old = gambler.view["version"]
    gambler.play_round()
    for version in (old, gambler.view["version"] + 1):
        assert gambler.refusal("bet", bets={1: 100}, version=version) == "stale"


@pytest.mark.parametrize(
    ("cards", "play"),
    [("8S 9H 8D 8C", "split"), ("8S 9H 3D 8C", "double"), ("8S AH 3D 8C", "insure")],
)
def test_what_a_player_cannot_afford_is_not_offered_and_is_refused(stack, cards, play):
    stack(cards)
    gambler = Gambler(cents=1400)
    you = gambler.deal(1000)["view"]["you"]
    assert play not in you["legal"]
    assert gambler.refusal(play) == "insufficient_funds"
    assert gambler.view["you"] == you


@pytest.mark.parametrize(
    "bets", [{1: 0}, {1: -100}, {1: 150}, {1: 50_100}, {0: 100}, {4: 100}, {1: 10**30}]
)
def test_a_bad_bet_writes_nothing(bets):
    gambler, events = Gambler(), Event.objects.count()
    assert gambler.refusal("bet", bets=bets) == "bad_bet"
    assert Event.objects.count() == events


def test_a_bet_replaces_the_last_and_may_use_its_chips():
    gambler = Gambler(cents=1000)
    gambler.bet(1000)
    assert gambler.bet(500, 500)["view"]["you"]["held"] == 1000
    assert gambler.play("bet", bets={})["view"]["you"]["balance"] == 1000


def test_another_players_private_table_does_not_exist():
    owner, stranger = Gambler(), Gambler()
    stranger.table = owner.table
    reply = stranger.send("bet", bets={1: 100}, version=3)
    assert reply["error"]["code"] == "not_found"
    assert "view" not in reply


def test_a_fault_in_one_command_costs_only_that_command(stack):
    unlucky, lucky = Gambler(), Gambler()
    unlucky.bet()
    stack("no-such-card")
    failed, done = writer.submit([unlucky.request("deal"), lucky.request("bet", bets={1: 100})])
    assert (failed.refusal.code, failed.snapshot) == ("unavailable", None)
    assert done.refusal is None
    assert unlucky.view["phase"] == "betting"


def test_a_commit_that_fails_shows_no_card_and_spares_the_rest_of_its_batch(monkeypatch):
    unlucky, lucky = Gambler(), Gambler()
    unlucky.bet()
    flush = sql.Writes.flush

    def failing(writes, **options):
        poisoned = any(unlucky.table in entry.stream for entry in writes.rows[Event])
        flush(writes, **options)
        if poisoned:
            raise RuntimeError("the commit failed")

    monkeypatch.setattr(sql.Writes, "flush", failing)
    failed, done = writer.submit([unlucky.request("deal"), lucky.request("bet", bets={1: 100})])
    assert (failed.refusal.code, failed.snapshot, failed.entries) == ("unavailable", None, ())
    assert done.refusal is None
    assert (unlucky.view["phase"], lucky.wallet_state.held) == ("betting", 100)


def test_a_batch_takes_as_many_statements_for_many_players_as_for_one(monkeypatch, stack):
    stack("AS 9H KD 8C")
    monkeypatch.setattr(sql, "_SQLITE_ROWS", 1000)

    def cost(players):
        gamblers = [Gambler() for _ in range(players)]
        writer.submit([gambler.request("bet", bets={1: 100}) for gambler in gamblers])
        deals = [gambler.request("deal") for gambler in gamblers]
        with statements() as texts:
            assert not any(outcome.refusal for outcome in writer.submit(deals))
        return len(texts)

    assert cost(12) == cost(1)
