"""A table that stays open while its player signs up, and sets a limit, in another tab."""

import pytest
from playwright.sync_api import expect

from tests.support.page_client import PASSWORD
from tests.support.visitor import serious_findings

EVERYTHING_LOST = "TS TH AD 9S 9H KC"


@pytest.fixture(scope="module")
def site(make_site):
    """Its passwords are slow to hash, so a double click's second request overlaps the first."""
    site = make_site(CASINO_TEST_REAL_HASHES="1")
    site.serve()
    return site


def excuse_old_cookie(guest):
    """The table may call the site before the new session's cookie has arrived."""
    guest.excuse_failed_connections()
    guest.errors[:] = [error for error in guest.errors if "status of 401" not in error]


def go_broke(guest):
    guest.page.get_by_role("radio", name="Chip of 500").check()
    guest.deal(EVERYTHING_LOST, 1, 2)
    guest.click("Pass", "Pass")
    guest.sees("#header-balance", "0")


def test_the_table_goes_on_and_says_what_stops_the_player(guest):
    other = guest.new_tab()
    other.goto("/signup")
    for name, typed in {"username": "Bob", "password1": PASSWORD, "password2": PASSWORD}.items():
        other.locator(f"[name={name}]").fill(typed)
    other.get_by_role("button", name="Sign up").dblclick(delay=20)
    expect(other.get_by_text("Welcome, Bob.")).to_be_visible()

    go_broke(guest)
    guest.click("Top up")
    guest.sees("#header-balance", "1,000")

    other.goto("/account/limits")
    other.get_by_label("Daily loss limit").fill("1000")
    other.keyboard.press("Enter")
    stopped = guest.page.locator("#stopped")
    expect(stopped).to_contain_text("Your daily loss limit of 1,000 leaves you 0 to stake until")
    assert serious_findings(guest.page) == []
    other.get_by_label("I understand").check()
    other.get_by_role("button", name="Start my break").click()
    expect(other.get_by_text("You are on a break until")).to_be_visible()
    guest.page.reload()
    expect(stopped).to_contain_text("You are on a break until")
    excuse_old_cookie(guest)


def test_the_table_waits_for_a_new_cookie_that_comes_after_the_old_session_has_ended(visit):
    guest, sockets = visit(), []

    def relay(socket):
        sockets.append(socket)
        socket.connect_to_server()

    guest.page.route_web_socket("**/ws/**", relay)
    guest.play_now()
    expect(guest.page.locator("body")).to_have_attribute("data-link", "online")
    guest.page.route("**/api/v1/tables/*", lambda route: route.fulfill(status=401), times=1)
    with guest.page.expect_response(lambda response: response.status == 401):
        sockets[0].close(code=4401)
    go_broke(guest)
    excuse_old_cookie(guest)


def test_a_player_who_goes_broke_again_is_told_when_the_next_top_up_is_due(guest):
    go_broke(guest)
    guest.click("Top up")
    guest.sees("#header-balance", "1,000")
    go_broke(guest)
    expect(guest.page.locator("#stopped")).to_contain_text("Your next top-up is ready on")
    expect(guest.page.locator("#cashier")).to_be_hidden()
