import re

import pytest
from django.db import connection

from ledger.refusals import RefusedError
from tables import models
from tables.blackjack.rules import Rules
from tables.reading import stored_rounds
from tables.writing import operating
from tests.support.gambler import Gambler, plain

pytestmark = pytest.mark.django_db


def change_classic(**rules):
    operating.save_game("classic", Rules(**rules), None, "test")


def test_an_idle_table_reopens_at_once_under_new_rules_with_a_new_seed_and_shoe():
    gambler = Gambler()
    gambler.play_round()
    before = gambler.view
    change_classic(decks=8)
    assert gambler.refusal("bet", bets={1: 100}, version=before["version"]) == "stale"
    assert (gambler.view["round"], gambler.view["shoe"]) == (2, [8] * 52)
    assert gambler.view["commitment"] != before["commitment"]


def test_a_round_with_a_bet_down_ends_under_the_rules_that_it_opened_with(stack):
    stack("AS 9H KD 8C")
    gambler = Gambler()
    gambler.bet(1000)
    change_classic(blackjack_pays="6:5")
    view = gambler.play("deal")["view"]
    assert (view["you"]["balance"], view["rules"]["blackjack_pays"]) == (101_500, "6:5")


def test_a_table_left_for_days_takes_up_new_rules_and_a_pause_when_its_player_returns(wait):
    gambler = Gambler()
    wait(86_400)
    change_classic(decks=8)
    assert models.Table.objects.get(id=gambler.table).current.game.rules.decks == 6
    assert gambler.view["rules"]["decks"] == 8
    wait(86_400)
    seen = gambler.view["version"]
    operating.set_casino_paused(True, None, "test")
    assert gambler.refusal("bet", bets={1: 100}, version=seen) == "table_paused"


def test_a_change_that_a_shared_table_could_not_hold_is_refused():
    with pytest.raises(RefusedError, match="7 spots"):
        change_classic(decks=1)
    operating.save_game("single", Rules(decks=1), None, "test")
    with pytest.raises(RefusedError, match="7 spots"):
        operating.open_table("single", "single", None, "test")
    assert not models.Table.objects.filter(id="single").exists()


@pytest.fixture
def changing_meanwhile(monkeypatch):
    """The game "racing" gets these rules just after a caller has read it."""
    operating.save_game("racing", Rules(), None, "test")
    game_named = operating.game_named

    def arrange(**rules):
        def read_then_change(name):
            game = game_named(name)
            operating.save_game(name, Rules(**rules), None, "test")
            return game

        monkeypatch.setattr(operating, "game_named", read_then_change)

    return arrange


@pytest.mark.parametrize(
    "seat",
    [
        lambda: operating.open_table("late", "racing", None, "test"),
        lambda: operating.change_table_game("vegas", "racing", None, "test"),
        lambda: Gambler(game="racing"),
    ],
    ids=["shared", "switched", "private"],
)
def test_a_table_that_takes_a_game_as_it_changes_gets_the_new_rules(changing_meanwhile, seat):
    changing_meanwhile(decks=8)
    seat()
    assert models.Table.objects.get(game="racing").current.game.rules.decks == 8


def test_a_shared_table_does_not_open_on_a_game_that_has_just_become_too_small(changing_meanwhile):
    changing_meanwhile(decks=1)
    with pytest.raises(RefusedError, match="7 spots"):
        operating.open_table("late", "racing", None, "test")


def test_a_pause_returns_undealt_bets_and_lets_a_dealt_round_finish(stack):
    stack("TS 9H TD 8C")
    betting, playing = Gambler(), Gambler()
    betting.bet()
    playing.deal()
    operating.set_casino_paused(True, None, "test")
    assert (betting.view["phase"], betting.wallet_state.held) == ("paused", 0)
    assert playing.play("stand")["view"]["phase"] == "paused"
    operating.set_table_paused(betting.table, True, None, "test")
    operating.set_casino_paused(False, None, "test")
    assert (playing.view["phase"], playing.view["round"]) == ("betting", 2)
    assert betting.view["phase"] == "paused"


def test_a_void_refunds_every_stake_publishes_the_seed_and_reshuffles(stack):
    stack("8S AH 8D 8C 3S 2S")
    gambler = Gambler()
    gambler.deal(1000)
    gambler.play("insure", "split")
    operating.void_round(gambler.table, 1, None, "test")
    view = gambler.view
    assert (view["you"]["balance"], view["you"]["held"], view["shoe"]) == (100_000, 0, [6] * 52)
    record = plain(stored_rounds.record_of(models.Round.objects.get(id=view["last_round"])))
    assert (record["status"], len(record["proof"]["server_seed"])) == ("voided", 64)
    assert not models.Total.objects.exists()
    with pytest.raises(RefusedError, match="already ended"):
        operating.void_round(gambler.table, 1, None, "a second click")


def test_a_change_finds_the_tables_in_use_without_reading_the_idle_ones():
    if connection.vendor == "postgresql":  # It would rightly read so small a table whole.
        connection.cursor().execute("SET LOCAL enable_seqscan = off")
    plan = operating._in_use(models.Table.objects.all()).values_list("id").explain()
    whole = "Seq Scan|SCAN tables_table(?! USING (COVERING )?INDEX table_shared)"
    assert not re.search(whole, plan), plan
