"""The counting course, by keyboard on a small phone."""

import re

import pytest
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


def test_a_count_is_read_as_it_was_written(visit):
    page = visit().page
    page.goto("/practice?drill=true")
    page.get_by_role("button", name="Begin").click()
    field = page.get_by_role("spinbutton")
    for written, read in {"+3": "3", "−2": "-2", " 3 ": "3", "1,5": "1.5"}.items():
        field.clear()
        field.press_sequentially(written)
        assert field.input_value() == read
    field.press("Enter")
    expect(page.locator("#lesson")).to_be_empty()


@pytest.mark.parametrize(
    ("address", "opener"), [("/practice?drill=indices", "Begin"), ("/", "Try today’s ten")]
)
def test_the_second_half_of_a_double_click_answers_nothing(visit, address, opener):
    page = visit().page
    page.goto(address)
    page.get_by_text(opener, exact=True).click()
    expect(page.locator(".held .card").first).to_be_visible()
    first, second, *_ = page.locator(".answers button:visible").all()
    first.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(second).to_be_enabled()
    second.click()
    expect(second).to_be_disabled()
    assert "already answered" not in page.content()


def test_the_up_cards_stay_in_sight_down_the_chart_of_indices(visit):
    page = visit(viewport={"width": 320, "height": 568}).page
    page.goto("/games/classic")
    hard = page.locator(".indices table").first
    hard.locator("tbody tr").last.evaluate("row => row.scrollIntoView({ block: 'center' })")
    expect(hard.locator("thead th").first).to_be_in_viewport(ratio=1)
