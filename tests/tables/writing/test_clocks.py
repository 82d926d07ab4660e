import json

import pytest

from ledger import clock
from tables import models
from tables.blackjack.referee import answer
from tables.blackjack.rules import Rules
from tables.reading import stored_rounds
from tables.writing import heartbeat, operating, tasks
from tests.support.gambler import Gambler, event_types, plain

pytestmark = pytest.mark.django_db


def record(round_id):
    return plain(stored_rounds.record_of(models.Round.objects.get(id=round_id)))


def test_a_late_players_hands_all_stand_and_the_record_still_referees(stack, wait):
    stack("TS 2H TD 9C 8S 3H 8D 8C 5S")
    late, prompt = Gambler("classic"), Gambler("classic")
    late.play("bet", bets={1: 100, 3: 100})
    prompt.bet(first_spot=2)
    wait(16)
    wait(21)
    ended = record(prompt.play("hit", "stand")["view"]["last_round"])
    assert ended["moves"] == ["stand", "hit", "stand", "stand"]
    assert answer(json.dumps(ended))["spots"] == ended["spots"]
    automatic = [event["type"] for event in ended["events"] if event.get("automatic")]
    assert automatic == ["bets_closed", "hand_stood", "hand_stood"]


def test_each_insurance_decision_has_its_own_clock(stack, wait):
    stack("TS TH TD AC 8S 8H 8D 8C")
    busy, absent = Gambler("classic"), Gambler("classic")
    busy.bet(100, 100)
    absent.bet(100, first_spot=3)
    wait(16)
    wait(15)
    assert busy.play("insure")["view"]["seconds_left"] > 10 > absent.view["seconds_left"]
    wait(6)
    assert [spot["insurance"] for spot in busy.view["spots"]] == [50, None, 0]
    wait(15)
    assert busy.view["phase"] == "playing"


def test_undealt_bets_go_back_at_a_private_table(wait):
    gambler = Gambler()
    gambler.bet()
    wait(290)
    assert gambler.wallet_state.held == 1000
    wait(11)
    assert (gambler.wallet_state.held, gambler.wallet_state.balance) == (0, 100_000)


def test_a_deadline_is_applied_before_a_late_command_and_stands(stack, wait):
    stack("TS 9H TD 8C")
    gambler = Gambler()
    gambler.deal()
    wait(301, sweep=False)
    reply = gambler.send("hit")
    assert reply["error"]["code"] == "stale"
    assert reply["view"]["you"]["balance"] == gambler.wallet_state.balance == 101_000


def test_waiting_in_the_queue_does_not_make_a_command_late(stack, wait):
    stack("TS 9H 2D 8C 2S")
    gambler = Gambler()
    gambler.deal()
    in_time = gambler.request("hit")
    wait(301, sweep=False)
    assert event_types(gambler.submit(in_time))[0] == "hand_hit"


def test_a_task_that_comes_early_or_twice_finds_nothing_to_do(stack, wait):
    stack("TS 9H TD 8C")
    gambler = Gambler()
    version = gambler.deal()["view"]["version"]
    tasks.act_on_deadlines([gambler.table])
    assert gambler.view["version"] == version
    wait(301)
    version = gambler.view["version"]
    tasks.act_on_deadlines([gambler.table, gambler.table])
    assert gambler.view["version"] == version


def test_the_shoe_is_reshuffled_at_the_cut_card_after_its_pause(wait):
    operating.save_game("fresh", Rules(penetration=0, shuffle_seconds=30), None, "test")
    gambler = Gambler(game="fresh")
    gambler.play_round()
    assert (gambler.view["phase"], gambler.view["you"]["legal"]) == ("shuffling", [])
    wait(31)
    assert (gambler.view["round"], gambler.view["shoe"]) == (2, [6] * 52)


@pytest.mark.parametrize("down_seconds", [60, 600])
def test_after_an_outage_a_player_gets_a_fresh_clock(stack, wait, down_seconds):
    stack("TS 9H 2D 8C 2S")
    gambler = Gambler()
    heartbeat.beat()
    seen = gambler.deal()["view"]["version"]
    wait(down_seconds, sweep=False)
    assert heartbeat.beat()
    tasks.act_on_deadlines([gambler.table])
    assert gambler.view["seconds_left"] > 280
    gambler.play("hit", version=seen)


def test_no_clock_runs_out_while_the_site_is_down(stack, wait):
    stack("TS 9H 2D 8C")
    gambler = Gambler()
    heartbeat.beat()
    gambler.deal()
    wait(600)
    assert gambler.view["phase"] == "playing"


def test_a_worker_waits_for_a_heartbeat_to_show_that_the_site_outlived_the_deadline(stack, wait):
    stack("TS 9H TD 8C")
    operating.save_game("quick", Rules(private_turn_seconds=1), None, "test")
    gambler = Gambler(game="quick")
    heartbeat.beat()
    gambler.deal()
    wait(1)
    assert gambler.view["phase"] == "playing"
    models.Heartbeat.objects.update(beat_at=clock.now())
    wait(0)
    assert gambler.wallet_state.balance == 101_000


def test_a_table_that_keeps_failing_is_set_aside_and_the_others_go_on(stack, wait, failing_tables):
    stack("TS 9H TD 8C")
    broken, sound = Gambler(), Gambler()
    broken.deal()
    sound.deal()
    failing_tables.add(broken.table)
    for seconds in (301, 0, 0):
        wait(seconds)
    failing_tables.clear()
    assert sound.wallet_state.balance == 101_000
    assert tasks.due_tables(clock.now()) == []
    assert models.Incident.objects.get(kind="set_aside").subject == broken.table
    wait(61)
    assert broken.wallet_state.balance == 101_000
    assert not models.SetAside.objects.exists()
