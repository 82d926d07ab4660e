"""One of the house's tournaments in browsers, from the lobby to the table."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.screens import layout_faults
from tests.support.visitor import serious_findings

MAKE = """
from ledger import clock
from tables.rooms import house
at = clock.now() // clock.DAY * clock.DAY + 3 * clock.DAY + 11 * clock.HOUR
house.make("<i>Friday</i> night", "classic", 10_000, 3, at, name="friday")"""
START = """
from tables.rooms import house
house.order(house.named("friday"), "start", None, "Everyone is here")"""


@pytest.mark.usefixtures("site_clock_stopped")
def test_a_player_joins_from_the_lobby_and_is_called_from_another_table(site, visit):
    television = visit()
    television.page.clock.install()
    television.page.goto("/screen")
    television.sees("h1", "No tournament is announced")
    ann = visit(viewport={"width": 320, "height": 568}, timezone_id="Asia/Tokyo", has_touch=True)
    ann.page.goto("/lobby")
    site.python(MAKE)
    television.page.clock.fast_forward(5000)  # It asks for news this often.
    television.sees("h1", "<i>Friday</i> night")

    def check_start():
        ann.sees(".start time", re.compile(r"8:00\sPM GMT\+9"))
        ann.sees("[role=timer]", re.compile(r"Starts in \d days, \d+:\d\d:\d\d"))
        assert serious_findings(ann.page) == []
        assert ann.page.evaluate("document.documentElement.scrollWidth") == 320

    check_start()
    ann.page.get_by_role("link", name="Join the tournament").click()
    ann.page.get_by_role("textbox").fill("Ann")
    check_start()
    ann.click("Join the room")
    ann.sees("#gathered bdi", "Ann")
    check_start()
    room = ann.page.url.rpartition("/")[2]
    invite = ann.api(f"rooms/{room}")["invite"]
    assert site.client().call("POST", f"rooms/{room}/join", {"invite": invite}).ok

    ann.play_now()
    site.python(START)
    call = ann.page.get_by_role("link", name="It has started")
    expect(call).to_be_visible()
    assert layout_faults(ann.page) == {}
    call.click()
    ann.sees("#room-stack", "100")
    ann.click("Bet")
    television.sees(".seat .amount", "10")
