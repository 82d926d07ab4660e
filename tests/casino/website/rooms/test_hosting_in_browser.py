"""A host and a friend in Chromium, from the front page to their table."""

import pytest
from playwright.sync_api import expect

from tests.support.live import Client
from tests.support.visitor import PHONE, serious_findings, visitors_to

SMALLEST = {"width": 320, "height": 568}


def faults(page):
    spill = page.evaluate("document.documentElement.scrollWidth - innerWidth")
    return serious_findings(page) + (["wider than the screen"] if spill > 0 else [])


@pytest.mark.usefixtures("site_clock_stopped")
def test_a_friend_joins_live_and_the_start_takes_both_to_their_table(site, browser):
    with visitors_to(browser, site) as arrive:
        host, friend = arrive(fetches_ahead=True).page, arrive(locale="fr", viewport=SMALLEST).page
        host.goto("/")
        host.get_by_role("link", name="Start a tournament").click()
        assert faults(host) == []
        host.get_by_role("button", name="Make the room").click()
        room = host.url

        friend.goto(host.get_by_label("Invitation link").input_value())
        assert faults(friend) == []
        friend.get_by_role("textbox").fill("W" * 32)
        friend.keyboard.press("Enter")
        for page in (host, friend):
            expect(page.locator("#gathered li")).to_have_count(2)
            assert faults(page) == []

        host.get_by_role("button", name="Start the tournament").click()
        friend.wait_for_url("**/tables/room-*")
        host.wait_for_url(friend.url)

        friend.goto(room)
        host.goto(room)
        host.get_by_label("Player", exact=True).select_option(label="W" * 32)
        host.get_by_role("button", name="Make host").press("Enter")
        host.wait_for_url("**/hand-over?*")
        host.get_by_role("button", name="Make host").press("Enter")
        friend.get_by_role("button", name="Mettre en pause").click()
        expect(host.get_by_text("The host has paused the room.")).to_be_visible()
        resume = friend.get_by_role("button", name="Reprendre le jeu")
        resume.wait_for()
        assert faults(friend) == []
        resume.click()
        friend.wait_for_url("**/tables/room-*")


def test_a_full_waiting_room_lists_everyone_in_one_screen_of_a_phone(site, browser):
    with visitors_to(browser, site) as arrive:
        host = arrive(viewport=PHONE).page
        host.goto("/rooms/new")
        host.get_by_role("button", name="Make the room").click()
        link = host.get_by_label("Invitation link").input_value()
        address, invite = link[link.index("rooms/") :].split("?invite=")
        for token in site.run("tokens", 69).split():
            assert Client(site.port, token).call("POST", address, {"invite": invite}).ok
        expect(host.locator("#gathered li")).to_have_count(70)
        assert host.locator("#gathered").bounding_box()["height"] < PHONE["height"]
        host.reload()  # Names that have just come are still fading in.
        assert faults(host) == []
