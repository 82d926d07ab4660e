"""The machine's clock jumps, and is corrected. tests/promises does the same to real processes."""

import json
from unittest.mock import Mock

import pytest
from django.core.management import call_command
from django.urls import reverse

from casino.console.times import precise_text
from casino.proof.checks.records import check_record, read_record
from casino.proof.round_check import check_round
from ledger import clock, store
from ledger.refusals import RefusedError
from ledger.wallets.stream import wallet_stream
from tables import models
from tables.blackjack.fair import Draws
from tables.blackjack.rules import Rules
from tables.reading import stored_rounds
from tables.writing import cashier, committing, heartbeat, operating, protection, tasks
from tables.writing.floor import Directives
from tests.support.gambler import Gambler, event_types, plain

pytestmark = pytest.mark.django_db
HOUR, DAY = 3600, 86_400
STANDING_WIN = "TS 9H TD 8C"


@pytest.fixture
def stack(monkeypatch):
    """Stacks the draws themselves, so that the audit deals the same cards and checks the rest."""
    cards, fair_card = [], Draws.__getitem__
    monkeypatch.setattr(
        Draws, "__getitem__", lambda draws, n: cards[n] if n < len(cards) else fair_card(draws, n)
    )
    return lambda text: cards.extend(text.split())


@pytest.fixture
def step(wait, monkeypatch):
    """`step(-300)` sets the clock back five minutes, and then runs the real sweep."""
    act = tasks.act_on_deadlines
    at_once = Mock(wraps=act, apply_async=lambda arguments, **_: act(*arguments))
    monkeypatch.setattr(tasks, "act_on_deadlines", at_once)

    def move(seconds):
        wait(seconds, sweep=False)
        tasks.sweep_tables()

    wait(DAY - clock.now() // clock.SECOND % DAY + 11 * HOUR, sweep=False)  # About noon in Paris.
    return move


def assert_all_is_proved():
    call_command("audit")
    call_command("rebuild")
    call_command("audit")
    assert models.Round.objects.exists()
    for round in models.Round.objects.all():
        record = read_record(json.dumps(plain(stored_rounds.record_of(round))).encode())
        assert check_record(record).faults == []
        assert [verdict.ok for verdict in check_round(round)[:3]] == [True] * 3


def bet_while_ahead(gambler, step, seconds=DAY):
    step(seconds)
    gambler.bet()
    gambler.play("bet", bets={})
    step(-seconds)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("ahead", [20, 300, DAY])
def test_a_turn_that_began_while_the_clock_was_ahead_lasts_its_time(stack, step, wait, ahead):
    stack(STANDING_WIN)
    gambler = Gambler()
    step(ahead)
    gambler.deal()
    wait(-ahead, sweep=False)
    assert 290 < gambler.view["seconds_left"] <= 300
    step(0)
    step(290)
    assert gambler.view["phase"] == "playing"
    step(11)
    assert gambler.wallet_state.balance == 101_000
    assert_all_is_proved()


@pytest.mark.sqlite_only
def test_every_later_clock_at_that_table_lasts_its_time(stack, step):
    stack("TS AH TD 8C")
    operating.save_game("slow", Rules(penetration=0, shuffle_seconds=30), None, "test")
    operating.open_table("slow", "slow", None, "test")
    gambler = Gambler("slow")
    bet_while_ahead(gambler, step)
    gambler.bet()
    for phase, seconds in [("betting", 15), ("insurance", 20), ("playing", 20), ("shuffling", 30)]:
        step(seconds - 3)
        assert gambler.view["phase"] == phase
        step(4)
    step(70)
    assert gambler.view["reserved"]
    step(6)
    assert not gambler.view["reserved"]
    gambler.play_round()
    assert_all_is_proved()


@pytest.mark.sqlite_only
def test_spots_kept_while_the_clock_was_ahead_are_released_on_time(stack, step):
    stack(STANDING_WIN)
    gambler = Gambler("classic")
    step(DAY)
    gambler.play_round()
    step(-DAY)
    step(70)
    assert gambler.view["reserved"]
    step(6)
    assert not gambler.view["reserved"]
    gambler.play_round()
    assert_all_is_proved()


def test_an_insurance_clock_that_began_while_the_clock_was_ahead_lasts_its_time(stack, step, wait):
    stack("TS TH AC 8S 8H 8C")
    operating.save_game("patient", Rules(private_turn_seconds=600), None, "test")
    gambler = Gambler(game="patient")
    gambler.deal(100, 100)
    wait(300, sweep=False)
    gambler.play("pass")
    step(-300)
    step(601)
    assert gambler.view["phase"] == "playing"


def test_the_ledger_holds_the_clock_that_each_command_went_by(stack, step):
    stack(STANDING_WIN)
    gambler = Gambler()
    assert "ahead" not in gambler.bet()["events"][0]
    bet_while_ahead(gambler, step)
    before = clock.now()
    gambler.bet()
    for stream in (f"table:{gambler.table}", wallet_stream(gambler.id)):
        *_, last = store.read(stream)
        assert last.at > clock.now() + 23 * clock.HOUR
        assert before <= last.at - json.loads(last.payload)["ahead"] <= clock.now()


def test_a_record_cannot_claim_a_clock_behind_a_date_that_moved_on(stack):
    stack(STANDING_WIN)
    record = plain(stored_rounds.record_of(models.Round.objects.get(id=Gambler().play_round())))
    record["events"][1]["ahead"] = 5
    [fault] = check_record(read_record(json.dumps(record).encode())).faults
    assert "ahead 5" in fault.message


def test_a_round_is_proved_when_only_its_wallet_is_dated_ahead(stack, step):
    stack(STANDING_WIN)
    gambler = Gambler()
    step(DAY)
    cashier.adjust(gambler.id, 1, None, "test", None)
    cashier.adjust(gambler.id, 1, None, "test", None)
    step(-DAY)
    gambler.play_round()
    assert_all_is_proved()


def test_the_console_tells_a_round_by_the_clock_that_it_was_played_by(stack, step, console_client):
    stack(STANDING_WIN)
    gambler = Gambler()
    bet_while_ahead(gambler, step)
    page = console_client().get(reverse("admin:tables_round_change", args=[gambler.play_round()]))
    ending = page.context["story"].events[-1]
    assert ending.clock_time <= clock.now() < ending.entry.at
    assert precise_text(ending.clock_time) in page.text


def test_a_heartbeat_from_the_future_does_not_restart_clocks_for_ever(stack, step, wait):
    stack(STANDING_WIN)
    gambler = Gambler()
    wait(DAY, sweep=False)
    heartbeat.beat()
    wait(-DAY, sweep=False)
    assert Directives.read().is_down(clock.now())
    assert heartbeat.beat()
    gambler.bet()
    assert event_types(gambler.play("deal"))[0] == "bets_closed"
    assert not any(
        entry.type == "clock_restarted" for entry in store.read(f"table:{gambler.table}")
    )


def test_a_worker_whose_clock_is_slow_cuts_no_turn_short(stack, step):
    stack(STANDING_WIN)
    gambler = Gambler()
    heartbeat.beat()
    version = gambler.deal()["view"]["version"]
    step(-HOUR)
    tasks.act_on_deadlines([gambler.table])
    assert gambler.view["version"] == version


def test_a_clock_that_is_slow_for_one_command_cuts_no_turn_short(stack, wait):
    stack(STANDING_WIN)
    gambler = Gambler()
    models.Heartbeat.objects.create(id=1, beat_at=clock.now(), up_since=0)
    gambler.bet()
    request = gambler.request("deal")
    wait(-HOUR, sweep=False)
    committing.execute([request], serving=True)
    wait(HOUR, sweep=False)
    heartbeat.beat()
    wait(0)
    assert gambler.view["phase"] == "playing"
    assert gambler.view["seconds_left"] > 290


def test_a_table_set_aside_while_the_clock_was_ahead_is_tried_again(stack, step):
    stack(STANDING_WIN)
    gambler = Gambler()
    gambler.deal()
    retry_at = clock.now() + 24 * clock.HOUR
    models.SetAside.objects.create(table=gambler.table, failures=3, retry_at=retry_at)
    step(301)
    assert gambler.wallet_state.balance == 101_000


def test_a_break_holds_at_a_table_that_is_dated_ahead(step):
    resting, other = Gambler("classic"), Gambler("classic")
    protection.take_break(resting.id, 12 * clock.HOUR)
    bet_while_ahead(other, step)
    assert resting.refusal("bet", bets={2: 100}) == "excluded"


def test_the_wait_for_a_looser_limit_holds_and_lasts_48_hours(step):
    gambler = Gambler()
    bet_while_ahead(gambler, step, 3 * DAY)
    for cents in (500, None):
        protection.set_limits(gambler.id, {"daily_stake": cents}, "player", gambler.id)
    step(47 * HOUR)
    assert gambler.refusal("bet", bets={1: 600}) == "limit_reached"
    step(HOUR)
    gambler.bet(600)


def test_a_limit_tightened_while_the_clock_was_ahead_holds_at_once(step):
    gambler = Gambler()
    step(DAY)
    protection.set_limits(gambler.id, {"daily_stake": 500}, "player", gambler.id)
    step(-DAY)
    assert gambler.refusal("bet", bets={1: 600}) == "limit_reached"


def test_asking_again_ends_a_wait_that_a_wrong_clock_made_too_long(step):
    gambler = Gambler()
    protection.set_limits(gambler.id, {"daily_stake": 500}, "player", gambler.id)
    for seconds in (365 * DAY, -365 * DAY):
        step(seconds)
        protection.set_limits(gambler.id, {"daily_stake": None}, "player", gambler.id)
    step(47 * HOUR)
    assert gambler.refusal("bet", bets={1: 600}) == "limit_reached"
    step(HOUR)
    gambler.bet(600)


def test_top_ups_stay_an_hour_apart_after_one_while_the_clock_was_ahead(step):
    gambler = Gambler(cents=1)

    def top_up_and_lose_it():
        balance = cashier.top_up(gambler.id, 100).balance
        cashier.adjust(gambler.id, -balance, None, "test", None)

    for seconds in (DAY, -DAY):
        step(seconds)
        top_up_and_lose_it()
    for seconds in (-300, HOUR):
        step(seconds)
        with pytest.raises(RefusedError, match="once an hour"):
            top_up_and_lose_it()
    step(301)
    top_up_and_lose_it()


@pytest.fixture
def limited(stack, step):
    """A player who may stake 20 chips a day."""
    stack(STANDING_WIN)
    gambler = Gambler()
    protection.set_limits(gambler.id, {"daily_stake": 2000}, "player", gambler.id)
    return gambler


@pytest.mark.parametrize("west", ["Pacific/Honolulu", "Etc/GMT+12"])
def test_a_wallets_day_does_not_go_back_with_the_time_zone(limited, step, settings, west):
    for zone in ("Pacific/Kiritimati", west):
        settings.TIME_ZONE = zone
        limited.play_round(1000)
    for zone in ("Pacific/Kiritimati", west):
        settings.TIME_ZONE = zone
        assert limited.refusal("rebet") == "limit_reached"
    step(3 * DAY)
    limited.play_round(2000)
    assert_all_is_proved()


def test_a_wallets_day_does_not_go_back_with_the_clock(limited, step):
    for seconds in (DAY, -DAY):
        step(seconds)
        limited.play_round(1000)
    assert limited.refusal("rebet") == "limit_reached"
    step(2 * DAY)
    limited.play_round(2000)


def test_a_day_that_was_far_ahead_does_not_stop_the_limits_from_starting_again(limited, step):
    for seconds in (365 * DAY, -365 * DAY, DAY):
        step(seconds)
        limited.play_round(2000)
        assert limited.refusal("rebet") == "limit_reached"
    assert_all_is_proved()
