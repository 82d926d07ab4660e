"""The counting course's questions, narrowed practice, and the results that are kept."""

import json
import re

import pytest
from django.test import Client

from casino.accounts.access import closing
from casino.accounts.records import personal_data
from tables.blackjack.rules import Rules
from tables.coaching import course, stored_odds
from tables.models import CourseResult
from tables.writing import operating
from tests.support.gambler import Gambler
from tests.support.page_client import browser_of

pytestmark = pytest.mark.django_db

RESULT = {"step": "true", "right": 7, "asked": 10, "milliseconds": 30_000}


def asked(drill):
    return Client().get(f"/practice?game=classic&drill={drill}").context["data"]["hands"]


def numbers(text):
    return [int(each) for each in re.findall(r"[+-]?\d+", text.replace("−", "-"))]


def tag(card):
    return (card[0] in "23456") - (card[0] in "TJQKA")


@pytest.mark.sqlite_only
def test_practice_is_narrowed_to_one_whole_section_of_the_chart():
    for section in ("hard", "soft", "pairs"):
        assert {hand["square"].split("/")[0] for hand in asked(section)} == {section}
    assert len(asked("+Pairs")) == 100
    assert Client().get("/practice?drill=none").status_code == 404


@pytest.mark.sqlite_only
def test_the_counting_questions_have_the_right_answers():
    assert all(int(each["move"]) == tag(each["cards"][0]) for each in asked("values"))
    seen = []
    for each in asked("running"):
        assert numbers(each["retry"]) == [sum(map(tag, seen))]
        seen += each["cards"]
        assert int(each["move"]) == sum(map(tag, seen))
    assert len(set(seen)) == 50
    for each in asked("true"):
        running, left = numbers(each["facts"])
        assert int(each["move"]) <= running * 52 / left < int(each["move"]) + 1


@pytest.mark.sqlite_only
def test_index_plays_and_insurance_follow_the_games_indices():
    indices = stored_odds.get_or_calculate(Rules()).indices
    [insure_at] = [each.true_count for each in indices if each.hand == "insurance"]
    insurance = {(*numbers(each["question"]), each["move"]) for each in asked("insurance")}
    assert {(insure_at, "insure"), (insure_at - 1, "pass")} <= insurance
    assert all((move == "insure") == (count >= insure_at) for count, move in insurance)
    plays = asked("indices")
    assert len(plays) == len(indices) - 1
    for each in plays:
        [count], [index] = numbers(each["question"]), numbers(each["why"])
        assert each["move"] == each["choices"][count < index]


@pytest.mark.sqlite_only
def test_a_game_that_always_shuffles_is_said_to_be_uncountable(client):
    operating.save_game("fresh", Rules(penetration=0), None, "x")
    for game, is_said in (("fresh", True), ("classic", False)):
        text = client.get(f"/practice?game={game}&drill=indices").text
        assert ("This game shuffles after every round" in text) == is_said


def test_results_are_bounded_downloaded_and_deleted_with_the_account():
    player = Gambler().player
    browser, address = browser_of(player), f"/practice/results/{player.pk}"
    browser.post(address, RESULT | {"step": "values"}, "application/json")
    for time in range(12):
        reply = browser.post(address, RESULT | {"milliseconds": time}, "application/json")
        assert reply.status_code == 204
    shown = browser.get("/practice?drill=true").context["data"]["course"]["results"]
    assert [each["milliseconds"] for each in shown] == list(range(2, 12))
    first, *others = json.loads(b"".join(personal_data.document(player)))["account"]["course"]
    assert (first["step"], others) == ("values", shown)
    closing.close(player)
    course.keep(player.pk, course.Result(**RESULT))
    assert not CourseResult.objects.exists()


def test_a_result_that_is_impossible_or_from_another_players_tab_is_refused():
    player = Gambler().player
    browser, address = browser_of(player), f"/practice/results/{player.pk}"
    for change in ({"right": 11}, {"asked": 0}, {"step": "a\0"}, {"milliseconds": 2**31}):
        reply = browser.post(address, RESULT | change, "application/json")
        assert (reply.status_code, next(iter(change)) in reply.text) == (400, True)
    for other in (Client(), browser_of(Gambler().player)):
        assert other.post(address, RESULT, "application/json").status_code == 404
    assert not CourseResult.objects.exists()
