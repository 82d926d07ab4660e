"""Hints, reviews, the report and practice, on rounds played through the write path."""

import copy
import json
import random
import re

import pytest
from django.test import Client

from ledger import clock
from tables import models
from tables.blackjack.cards import CARDS
from tables.blackjack.rules import Rules
from tables.coaching import reviews
from tables.coaching.report import report
from tables.coaching.reviews import PastFunds
from tables.reading import stored_rounds
from tables.writing import cashier, operating, protection
from tests.support.gambler import Gambler
from tests.support.page_client import browser_of, words

pytestmark = pytest.mark.usefixtures("no_calculator")

ELEVEN = "5S 6H 6D TC 9S 9H"  # Against a 6, where the chart doubles.
SIXTEEN = "TS TH 6D 9C 5S"  # Against a ten, where the chart hits.


def api(gambler, path):
    return browser_of(gambler.player).get(f"/api/v1/{path}")


def hint(gambler):
    return api(gambler, f"tables/{gambler.table}/hint").json()


def review(gambler, round_id=None):
    path = f"rounds/{round_id or gambler.view['last_round']}/review"
    return api(gambler, path).json()["decisions"]


def verdicts(gambler, round_id=None):
    return [(each["move"], each["chart"], each["mistake"]) for each in review(gambler, round_id)]


def practice(client, query=""):
    return client.get(f"/practice{query}").context["data"]["hands"]


@pytest.mark.sqlite_only
@pytest.mark.slow
def test_a_player_who_takes_every_hint_makes_no_mistake_however_short_of_chips(stack):
    shoe = random.Random(21).choices(CARDS, k=1000)
    gambler, offered, short = Gambler(cents=2000), [], 0
    for number in range(24):
        if change := (2000, 2500, 3000, 9000)[number % 4] - gambler.wallet_state.balance:
            cashier.adjust(gambler.id, change, None, "test", None)
        stack(" ".join(shoe[20 * (number + 1) :]))
        view = gambler.deal(1000, 1000)["view"]
        while view["phase"] in ("insurance", "playing"):
            offered.append(sorted(view["you"]["legal"]))
            short += view["you"]["balance"] < 1000
            view = gambler.play(hint(gambler)["move"])["view"]
    assert report(gambler.id).score.percent == 100
    made = [each for n in range(1, 25) for each in review(gambler, f"{gambler.table}-{n}")]
    assert [sorted(move["move"] for move in each["legal"]) for each in made] == offered
    assert 10 < short < len(offered) - 10


def bet_elsewhere(gambler):
    elsewhere = copy.copy(gambler)
    elsewhere.table = "classic"
    elsewhere.bet(1500)


BARS = {
    "a bet at another table": bet_elsewhere,
    "a stake limit": lambda g: protection.set_limits(g.id, {"daily_stake": 2500}, "player", g.id),
    "a break": lambda g: protection.take_break(g.id, clock.DAY),
    "a suspension": lambda g: protection.set_suspended(g.id, True, None, "test"),
}


@pytest.mark.parametrize("bar", BARS)
def test_a_double_counts_only_if_it_was_open_at_that_moment(stack, wait, bar):
    gambler = Gambler(cents=2000)
    stack(ELEVEN)
    gambler.deal(1000)
    earlier = gambler.play("hit", "stand")["view"]["last_round"]
    gambler.deal(1000)
    assert hint(gambler)["move"] == "double"
    BARS[bar](gambler)
    assert hint(gambler)["move"] == "hit"
    gambler.play("hit", "stand")
    wait(3 * 86_400)
    cashier.adjust(gambler.id, 100_000, None, "test", None)
    assert verdicts(gambler) == [("hit", "hit", False), ("stand", "stand", False)]
    assert verdicts(gambler, earlier)[0] == ("hit", "double", True)


def test_an_old_limit_and_the_days_earlier_rounds_count_but_not_yesterdays(stack, wait):
    gambler = Gambler()
    protection.set_limits(gambler.id, {"daily_stake": 2500}, "player", gambler.id)
    stack(ELEVEN)
    charted = []
    for days in (0, 0, 5, 0, 1):
        wait(days * 86_400)
        charted.append(review(gambler, gambler.play_round(1000))[0]["chart"])
    assert charted == ["double", "hit", "double", "hit", "double"]


def test_funds_are_found_when_payments_are_dated_before_their_tables_events(stack):
    gambler = Gambler(cents=1500)
    stack(ELEVEN)
    ended = models.Round.objects.get(id=gambler.play_round(1000))
    steps = stored_rounds.steps_of(ended.table, stored_rounds.entries_of(ended))
    late = [step._replace(at=step.at + clock.DAY) for step in steps]
    [stand] = [step for step in late if step.event.type == "hand_stood"]
    assert PastFunds(gambler.id, [late]).before(stand).balance == 500


def test_the_clocks_moves_are_not_the_players(stack, wait):
    gambler = Gambler()
    stack("8S 6H 8D TC 3S TS TH")
    gambler.deal()
    gambler.play("split")
    wait(301)
    assert verdicts(gambler) == [("split", "split", False)]
    assert report(gambler.id).score == (1, 1)


def test_the_counters_move_is_a_remark_and_a_released_grade_is_ignored(stack):
    gambler = Gambler()
    stack("5S TH 4D 9C 7S 2H")
    gambler.deal()
    ended = models.Round.objects.get(id=gambler.play("hit", "hit", "stand")["view"]["last_round"])
    values = {"stand": -0.50, "hit": -0.55, "double": 1.0}
    old = {"move": "hit", "best": "stand", "cost": 50, "automatic": False, "values": values}
    rows = [old | {"version": ended.first_version + each["step"]} for each in review(gambler)]
    models.Review.objects.create(player_id=gambler.id, round=ended.id, choices=json.dumps(rows))
    assert verdicts(gambler)[1] == ("hit", "hit", False)
    assert (report(gambler.id).score.percent, report(gambler.id).mistakes_cost) == (100, 0)
    remark = browser_of(gambler.player).get(f"/rounds/{ended.id}/coach").json()[1]
    assert (remark["move"], remark["cents"]) == ("stand", {"stand": -500, "hit": -550})


def test_a_hint_is_for_the_callers_own_decision_and_knows_nothing_of_the_hole_card(stack):
    first, second = Gambler("classic"), Gambler("classic")
    assert hint(first)["error"]["code"] == "illegal_move"
    stack("TS 5S AH 6D 6C 9C")
    for spot, gambler in enumerate((first, second), 1):
        gambler.bet(1000, first_spot=spot)
    first.play("deal")
    second.play("deal")
    assert hint(second)["move"] == "pass"
    second.play("pass")
    assert hint(second)["error"]["code"] == "not_your_turn"
    first.play("pass")
    assert (hint(first)["move"], hint(second)["error"]["code"]) == ("hit", "not_your_turn")
    assert api(first, f"rounds/classic-{first.view['round']}/review").status_code == 404
    hints = []
    for hole in ("6C", "TC"):
        stack(f"TS TH 6D {hole}")
        (alone := Gambler()).deal()
        hints.append(hint(alone))
    assert hints[0] == hints[1]
    assert api(first, f"tables/{alone.table}/hint").status_code == 404
    assert (
        api(first, f"rounds/{alone.play('stand')['view']['last_round']}/review").status_code == 404
    )


def test_a_game_with_no_odds_stored_gets_its_own_chart_and_keeps_it(stack, odds):
    operating.save_game("classic", Rules(decks=2, peek="none"), None, "test")
    gambler = Gambler()
    stack("5S TH 6D 9C TC")  # With no hole card, 11 does not double against a ten.
    gambler.deal()
    assert hint(gambler)["move"] == "hit"
    round_id = gambler.play("hit", "stand")["view"]["last_round"]
    operating.save_game("classic", Rules(), None, "test")
    models.StoredOdds.objects.all().delete()
    assert verdicts(gambler, round_id)[0] == ("hit", "hit", False)


def test_your_play_shows_the_trend_and_the_squares_from_a_bounded_number_of_rounds(
    stack, monkeypatch
):
    monkeypatch.setattr(reviews, "RECENT_ROUNDS", 20)
    gambler = Gambler()
    for cards, rounds in ((SIXTEEN, 5), (ELEVEN, 8), ("TS 9H TD 8C", 12)):
        stack(cards)
        for _ in range(rounds):
            gambler.play_round(100)
    found = report(gambler.id)
    assert (found.rounds, [run.score.percent for run in found.runs]) == (20, [20, 100])
    assert found.net == found.luck - found.house_edge - found.mistakes_cost
    assert models.StoredChoices.objects.count() == 20
    monkeypatch.delattr(stored_rounds, "steps_of_each")  # The rounds are not read a second time.
    page = browser_of(gambler.player).get("/history/coach")
    rows = [row for rows in page.context["charts"][0]["sections"].values() for row in rows]
    marks = {
        (label, up): mark
        for label, row in rows
        for up, cell in enumerate(row.split("</td>"), 2)
        for mark in re.findall("<b>(.*)</b>", cell)
    }
    assert marks == {("11", 6): "×8", ("10,10", 9): "✓"}
    assert "Double if allowed, or else Hit. Played right: 0 of 8" in words(page)


def test_practice_starts_with_the_commonest_mistake_and_is_open_to_anyone(stack):
    gambler = Gambler()
    for cards in (ELEVEN, ELEVEN, SIXTEEN, "TS 9H TD 8C"):
        stack(cards)
        gambler.play_round()
    first, second, *close = practice(browser_of(gambler.player))
    assert (first["cards"], first["move"], first["played"]) == (["5S", "6D"], "double", "stand")
    assert (second["cards"], second["move"]) == (["TS", "6D"], "hit")
    assert not any(hand["mistake"] for hand in close)
    squares = {hand["square"] for hand in practice(Client(), "?game=Classic")}
    assert squares == {hand["square"] for hand in close}
    assert {"hard/12/2", "hard/16/10", "soft/18/9", "pairs/9/7", "insurance/0/1"} <= squares
    assert not {"hard/19/6", "hard/5/10", "pairs/10/10"} & squares
    assert Client().get("/practice?game=none").status_code == 404


def test_rounds_that_are_new_to_the_coach_are_read_together(stack, django_assert_max_num_queries):
    stack("TS 9H 9D 8C")
    ann = Gambler()
    for _ in range(20):
        ann.play_round()
    with django_assert_max_num_queries(19):
        assert report(ann.id).score == (20, 20)
