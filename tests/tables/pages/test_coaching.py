"""Hints, the replay's remark, Your play and practice, in Chromium."""

import re

from playwright.sync_api import expect

from tests.support.visitor import serious_findings

SMALL_PHONE = {"width": 320, "height": 568}


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_player_asks_for_hints_and_then_practises_their_mistake_until_it_is_right(visit):
    guest = visit(viewport=SMALL_PHONE).play_now()
    page = guest.page
    guest.deal("5S TH 4D 9C 2S 5H")
    expect(guest.control("Hit")).to_be_enabled()
    expect(page.locator("#hint-says")).to_be_hidden()
    assert not any(address.endswith("/hint") for address in guest.addresses)
    page.route("**/hint", lambda route: route.fulfill(body="not JSON"), times=1)
    page.keyboard.press("a")
    guest.sees("#hint-says", re.compile(r"^Hit\. No card can bust this hand"))
    guest.click("Hit")
    expect(page.locator(".seat .card")).to_have_count(3)
    guest.click("Hit")
    guest.sees("#hint-says", re.compile(r"^Hit\. Standing wins only if the dealer busts, just 23%"))
    expect(page.locator(".hinted")).to_have_attribute("data-play", "hit")
    assert serious_findings(page) == []
    guest.click("Stand")
    expect(page.locator("#hint-says")).to_be_hidden()

    # With four small cards gone, a counter stands on this 16, but the chart still hits.
    page.locator("#results a").click()
    guest.sees("#coach-says .remark", re.compile("a card counter would choose “Stand”"))
    guest.sees("#coach-summary", re.compile("^By the chart: 2 of 3"))
    for size in ({"width": 568, "height": 320}, SMALL_PHONE):
        page.set_viewport_size(size)
        expect(page.locator("#coach-says")).to_be_in_viewport(ratio=0.5)  # The rest is the remark.

    page.goto("/history")
    page.get_by_text("Where you go wrong").click()
    guest.sees(".played td.mostly [aria-hidden]", "H×1")
    assert fits(page)
    assert serious_findings(page) == []

    page.get_by_role("link", name="Practise your mistakes").click()
    guest.sees("#kind", "One of your mistakes")
    page.keyboard.press("s")
    guest.sees("#lesson b", "The chart says: Hit.")
    expect(page.locator("#next")).to_be_in_viewport(ratio=1)
    assert fits(page)
    assert serious_findings(page) == []
    hands = page.evaluate("JSON.parse(document.getElementById('page-data').textContent).hands")
    others = [hand["move"] for hand in hands if hand["square"] != hands[0]["square"]]
    kinds = []
    for move in [*others[:3], "hit", *others[3:9]]:
        page.keyboard.press("Enter")
        kinds.append(page.locator("#kind").text_content())
        page.keyboard.press(page.locator(f"[data-play={move}]").get_attribute("data-key"))
    page.keyboard.press("Enter")
    assert kinds == ["A close call"] * 3 + ["Once more"] + ["A close call"] * 6
    guest.sees("#score", "Right first time: 9 of 10")
    page.reload()
    guest.sees("#kind", "A close call")
    assert len(guest.api("rounds")["results"]) == 1
