"""A player who may not bet, or top up, is told why and until when."""

from datetime import date, timedelta

import pytest
from django.test import Client

from ledger import clock
from ledger.models import Player
from tables.wording.times import moment
from tables.writing import cashier, protection
from tests.support.page_client import LOSS, gambler_in, sign_up, words
from tests.support.rest import post_command

pytestmark = pytest.mark.sqlite_only


def next_midnight():
    return clock.midnight(date.fromisoformat(clock.local_day(clock.now())) + timedelta(days=1))


@pytest.fixture(autouse=True)
def _morning(wait):
    """Keeps midnight from passing in the middle of a test."""
    wait((next_midnight() + clock.HOUR - clock.now()) / clock.SECOND, sweep=False)


def refused_bet(client, gambler, cents, **headers):
    command = {"id": "a", "version": gambler.view["version"], "type": "bet", "bets": {"1": cents}}
    return post_command(client, gambler.table, command, headers=headers).json()["error"]


@pytest.mark.parametrize(
    ("limits", "reason", "named"),
    [
        ({"daily_stake": 1000, "daily_loss": 5000}, "daily_stake", "daily stake limit of 10"),
        ({"daily_stake": 5000, "daily_loss": 1000}, "daily_loss", "daily loss limit of 10"),
    ],
)
def test_a_limit_is_named_with_its_end(alice, hers, stack, limits, reason, named):
    protection.set_limits(alice.id, limits, "player", alice.id)
    assert f"{named} leaves you 10 to stake." in refused_bet(hers, alice, 1100)["message"]
    assert named not in words(hers.get("/lobby"))
    stack(LOSS)
    alice.play_round(1000)
    error = refused_bet(hers, alice, 100)
    assert (error["code"], error["reason"]) == ("limit_reached", reason)
    assert error["until"] == clock.iso(next_midnight())
    assert named in error["message"]
    assert moment(next_midnight()) in error["message"]
    assert hers.get("/api/v1/me/standing").json()["stake"] == error
    assert error["message"] in words(hers.get("/lobby"))


def test_a_break_is_told_from_a_suspension_in_the_players_language(alice, hers):
    until = protection.take_break(alice.id, 7 * clock.DAY).terms.break_until
    error = refused_bet(hers, alice, 100)
    assert (error["code"], error["reason"]) == ("excluded", "break")
    assert error["until"] == clock.iso(until)
    assert moment(until) in error["message"]
    assert hers.post("/api/v1/me/top-up").json()["error"] == error
    french = refused_bet(hers, alice, 100, accept_language="fr")["message"]
    assert "pause" in french
    assert moment(until) in french
    protection.set_suspended(alice.id, True, None, "Test")
    error = refused_bet(hers, alice, 100)
    assert (error["code"], error["reason"], error["until"]) == ("excluded", "suspension", None)


def test_a_top_up_that_is_too_soon_says_when_the_next_is_due(alice, hers, wait):
    cashier.adjust(alice.id, -100_000, None, "Test", None)
    assert hers.get("/api/v1/me/standing").json()["top_up"] is None
    hers.post("/api/v1/me/top-up")
    due = cashier.adjust(alice.id, -100_000, None, "Test", None).terms.topped_up_at + clock.HOUR
    error = hers.post("/api/v1/me/top-up").json()["error"]
    assert (error["code"], error["until"]) == ("rate_limited", clock.iso(due))
    assert moment(due) in error["message"]
    assert hers.get("/api/v1/me/standing").json()["top_up"] == error
    assert words(hers.post("/account/top-up", follow=True)).count(moment(due)) == 2


@pytest.mark.parametrize("stake", ["0", "-1", "ten", "1.5", "9" * 5000])
def test_standing_refuses_a_stake_that_is_no_amount(hers, stake):
    assert hers.get("/api/v1/me/standing", {"stake": stake}).json()["error"]["code"] == "bad_input"


def lose_and_leave(browser, stack, kind, cents, way_out="/logout"):
    browser.post("/account/limits", {kind: "10"})
    stack(LOSS)
    gambler_in(browser).play_round(cents)
    browser.post(way_out, {"confirm": "on"})


@pytest.mark.parametrize(
    ("kind", "way_out"), [("daily_stake", "/logout"), ("daily_loss", "/account/close")]
)
def test_a_limit_that_is_reached_lets_no_one_new_start_in_that_browser(
    guest, stack, wait, kind, way_out
):
    lose_and_leave(guest, stack, kind, 1000, way_out)
    joining = guest.post("/tables/classic/join", {"username": "New"})
    for attempt in (guest.post("/play"), joining, sign_up(guest)):
        assert attempt.status_code == 403
        assert f"limit, so no new player can start here before {moment(next_midnight())}" in words(
            attempt
        )
    assert Player.objects.count() == 1
    assert Client().post("/play").status_code == 302
    wait(86_400)
    assert gambler_in_new(guest).refusal("bet", bets={"1": 1100}) == "limit_reached"


def gambler_in_new(browser):
    browser.post("/play")
    return gambler_in(browser)


@pytest.mark.parametrize("kind", ["daily_stake", "daily_loss"])
def test_a_newcomer_gets_what_is_left_today_and_the_whole_limit_tomorrow(guest, stack, wait, kind):
    lose_and_leave(guest, stack, kind, 400)
    gambler_in_new(guest).play_round(300)
    guest.post("/logout", {"confirm": "on"})
    sign_up(guest)
    third = gambler_in(guest)
    assert third.refusal("bet", bets={"1": 400}) == "limit_reached"
    third.play_round(300)
    wait(86_400)
    assert third.refusal("bet", bets={"1": 1100}) == "limit_reached"
    assert third.bet(1000)["view"]["you"]["held"] == 1000


def test_a_limit_of_nothing_is_passed_on_and_does_not_close_the_browser_for_ever(guest, wait):
    guest.post("/account/limits", {"daily_stake": "0"})
    guest.post("/logout", {"confirm": "on"})
    newcomer = gambler_in_new(guest)
    error = refused_bet(guest, newcomer, 100)
    assert (error["reason"], error["until"]) == ("daily_stake", None)
    guest.post("/account/limits", {"daily_stake": ""})
    [limit] = newcomer.wallet_state.terms.limits
    assert refused_bet(guest, newcomer, 100)["until"] == clock.iso(limit.effective_at)
    wait(48 * 3600 + 1)
    assert newcomer.bet(100)["view"]["you"]["held"] == 100


@pytest.mark.parametrize(("typed", "tomorrow"), [("40", 4000), ("30", 3000)])
def test_lowering_an_inherited_limit_is_not_taken_for_a_raise(guest, stack, wait, typed, tomorrow):
    guest.post("/account/limits", {"daily_loss": "45"})
    stack("TS TH 7D 9C")
    gambler_in(guest).play_round(2000)
    guest.post("/logout", {"confirm": "on"})
    newcomer = gambler_in_new(guest)
    guest.post("/account/limits", {"daily_loss": typed})
    terms, midnight = newcomer.wallet_state.terms, next_midnight()
    assert [terms.limit("daily_loss", at) for at in (midnight - 1, midnight)] == [2500, tomorrow]
