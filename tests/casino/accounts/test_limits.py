import pytest
from django.core.exceptions import ValidationError
from django.test import Client

from casino.accounts.forms.protection import ChipsField
from ledger.models import Player
from tables.writing import protection
from tests.support.page_client import LOSS, PASSWORD, gambler_in, sign_in, sign_up, who, words

pytestmark = pytest.mark.sqlite_only

DAY = 86_400
A_WEEK_OFF = {"days": 7, "confirm": "on"}


@pytest.mark.parametrize(
    ("cents", "spellings"),
    [
        (1250, ["12.50", "12,50", "12,5", " 12.5 ", "１２.５"]),
        (100_000, ["1000", "1,000", "1.000", "1 000", "1\u00a0000", "1\u202f000", "1'000"]),
        (123_456_789, ["1,234,567.89", "1.234.567,89", "1 234 567,89"]),
        (50, [".5", "0,50"]),
        (0, ["0"]),
        (None, ["", "  "]),
    ],
)
def test_amounts_are_read_as_people_type_them(cents, spellings):
    assert {ChipsField(required=False).clean(typed) for typed in spellings} == {cents}


@pytest.mark.parametrize(
    "typed", ["-5", "ten", "1e3", "NaN", ".", "0,500", "1,000,50", "1,0000", "9" * 15, "9" * 5000]
)
def test_anything_else_is_refused(typed):
    with pytest.raises(ValidationError):
        ChipsField().clean(typed)


def test_a_tighter_limit_stops_the_next_bet_and_a_looser_one_waits(alice, hers, wait):
    hers.post("/account/limits", {"daily_stake": "12,50", "daily_loss": ""})
    assert alice.refusal("bet", bets={"1": 1300}) == "limit_reached"
    page = hers.post("/account/limits", {"daily_stake": "1 000"}, follow=True)
    assert "of a limit of 12.50 Your limit rises to 1,000 on" in words(page)
    wait(DAY)
    hers.post("/account/limits", {"daily_stake": "1,000"})
    assert alice.refusal("bet", bets={"1": 1300}) == "limit_reached"
    wait(DAY + 1)
    assert alice.bet(1300)["view"]["you"]["held"] == 1300


def test_the_page_shows_what_is_used_and_the_casinos_own_limit(alice, hers, stack):
    stack(LOSS)
    alice.play_round(2000)
    alice.bet(500)
    protection.set_limits(alice.id, {"daily_loss": 4000}, "operator", None)
    page = words(hers.post("/account/limits", {"daily_loss": "90"}, follow=True))
    assert "Lost today 25 of a limit of 40 The casino has set a limit of 40" in page


def test_one_bad_amount_saves_neither(alice, hers):
    page = hers.post("/account/limits", {"daily_stake": "50", "daily_loss": "lots"})
    assert "Enter a number of chips" in words(page)
    assert not alice.wallet_state.terms.limits


def test_a_break_needs_confirming_starts_at_once_and_cannot_be_cut_short(alice, hers, wait):
    hers.post("/account/break", {"days": 7})
    hers.post("/account/break", {"days": -1, "confirm": "on"})
    assert alice.wallet_state.terms.break_until == 0
    assert "You are on a break" in words(hers.post("/account/break", A_WEEK_OFF, follow=True))
    hers.post("/account/break", {"days": 1, "confirm": "on"})
    wait(7 * DAY - 60)
    assert alice.refusal("bet", bets={"1": 100}) == "excluded"
    wait(61)
    assert alice.bet(100)["view"]["you"]["held"] == 100


@pytest.mark.parametrize("way_out", ["/logout", "/account/close"])
def test_a_guest_on_a_break_cannot_start_afresh_in_that_browser(guest, wait, way_out):
    guest.post("/account/break", A_WEEK_OFF)
    guest.post(way_out, {"confirm": "on"})
    joining = guest.post("/tables/classic/join", {"username": "New"})
    for attempt in (guest.post("/play"), joining, sign_up(guest)):
        assert attempt.status_code == 403
        assert "is on a break until" in words(attempt)
    assert Player.objects.count() == 1
    wait(7 * DAY + 1)
    assert guest.post("/play").status_code == 302


def test_a_guest_who_signs_up_takes_their_break_with_them(guest):
    guest.post("/account/break", A_WEEK_OFF)
    sign_up(guest)
    assert gambler_in(guest).refusal("bet", bets={"1": 100}) == "excluded"


def test_a_break_reaches_every_browser_that_the_player_has_used(alice, hers):
    laptop = Client()
    sign_in(laptop)
    hers.post("/account/break", A_WEEK_OFF)
    hers.post("/account/close", {"password": PASSWORD, "confirm": "on"})
    assert laptop.post("/play").status_code == 403


def test_a_housemate_with_an_account_still_signs_in(alice, guest):
    guest.post("/account/break", A_WEEK_OFF)
    sign_in(guest)
    assert who(guest) == alice.player
    guest.post("/logout")
    assert guest.post("/play").status_code == 403
