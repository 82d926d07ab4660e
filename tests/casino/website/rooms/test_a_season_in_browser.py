"""A scheduled tournament in Chromium, from the lobby to the season's table and the cards."""

import pytest
from playwright.sync_api import expect

from tests.support.visitor import serious_findings, visitors_to

pytestmark = pytest.mark.postgresql_too

# A paused casino holds the start back, however long the browsers take to join.
SCHEDULE = """
from ledger import clock
from tables.blackjack.rules import Rules
from tables.rooms import house
from tables.writing import operating
operating.save_game("slow", Rules(min_bet=500, bet_seconds=600, turn_seconds=600), None, "Test")
operating.set_casino_paused(True, None, "Doors open")
house.make("Friday night", "slow", 100_000, 1, clock.now() + clock.SECOND, season="Winter")
"""
RESUME = """
from tables.writing import operating
operating.set_casino_paused(False, None, "Everyone is here")
"""


def test_from_the_lobby_to_the_seasons_table(site, browser):
    with site.clock_stopped():
        site.python(SCHEDULE)
    site.stack("TS TH 9D TD 7C 9C")
    with visitors_to(browser, site) as arrive:
        ann, bob = arrive(), arrive(locale="fr", viewport={"width": 320, "height": 568})
        for visitor, name in ((ann, "Ann"), (bob, "Bob")):
            visitor.page.goto("/lobby")
            visitor.page.get_by_role("link", name="Friday night").click()
            visitor.page.get_by_role("textbox").fill(name)
            visitor.page.keyboard.press("Enter")
            visitor.sees("#gathered li:last-child bdi", name)

        site.python(RESUME)
        for play in ("bet", "deal", "stand"):
            for visitor in (ann, bob):
                visitor.play(play)

        for visitor in (ann, bob):
            visitor.page.locator(".podium").get_by_role("link", name="Winter").click()
        lines = ["1 Ann 2", "2 Bob Vous 1"]
        expect(bob.page.locator("tbody tr")).to_have_text(lines, use_inner_text=True)
        assert serious_findings(bob.page) == []
        assert bob.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

        ann.page.get_by_role("link", name="Bob").click()
        for link in ("Friday night", "Replay the rounds", "Round 1"):
            ann.page.get_by_role("link", name=link).click()
        expect(ann.control("Verify")).to_be_visible()

        ann.page.goto("/screen")
        expect(ann.page.locator("#season tbody th")).to_have_text(["Ann", "Bob"])
