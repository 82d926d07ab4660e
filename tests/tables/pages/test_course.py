"""The counting course, by keyboard on a small phone."""

import re

from playwright.sync_api import expect

from tests.support.visitor import serious_findings

QUESTIONS = "JSON.parse(document.getElementById('page-data').textContent).hands"
KEYS = {"-1": "-", "0": "0", "1": "+"}


def check(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert serious_findings(page) == []


def test_a_player_counts_cards_and_sees_their_results(visit):
    guest = visit(viewport={"width": 320, "height": 568}).play_now()
    page = guest.page
    page.goto("/practice")
    page.get_by_role("link", name="Learn to count cards").click()
    page.get_by_role("button", name="Begin").click()
    questions = page.evaluate(QUESTIONS)
    for cards in (questions[:20], questions[20:]):
        for card in cards:
            page.keyboard.press(KEYS[card["move"]])
        page.keyboard.press("Enter")
        guest.sees("#score", "Right first time: 20 of 20")
        if cards[0] is questions[0]:
            page.get_by_role("button", name="Another set").click()
    guest.sees("#pace", re.compile("Last time: .*100% right"))
    check(page)

    page.get_by_role("link", name="Next step").click()
    page.get_by_role("button", name="Begin").click()
    first, missed, *others = page.evaluate(QUESTIONS)
    for answer in (first["move"], "40", *[each["move"] for each in others]):
        page.keyboard.type(f"{int(answer):+}\n")
        page.keyboard.press("Enter")
    guest.sees("#question", missed["retry"])
    check(page)
    with page.expect_response("**/practice/results/*"):
        page.keyboard.type(missed["move"] + "\n")
    page.reload()
    expect(page.locator("#result-rows td").nth(1)).to_have_text("90%")
    check(page)
