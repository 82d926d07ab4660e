"""The daily ten."""

import json
from datetime import timedelta

import pytest
from django.test import Client

from casino.accounts.access import closing
from casino.accounts.records import personal_data
from casino.models import DailyHand, DailyResult
from casino.tidying import tasks
from casino.website import daily_ten
from ledger import clock
from ledger.models import Player
from ledger.wallets.commands import TakeBreak
from tables.models import Game
from tables.writing import protection
from tests.casino.tidying.test_tidying import steady_clock
from tests.support.joining import set_joining
from tests.support.page_client import words


def questions():
    return [daily_ten.question_of(hand)[1] for hand in daily_ten.hands_of(clock.today())]


def answer(client, number, right=True, **changes):
    move = list(questions()[number - 1].advice.values)[0 if right else 1]
    form = {"day": clock.today().isoformat(), "hand": number, "move": move} | changes
    return words(client.post("/daily", form, follow=True))


def finish(client, wrong=()):
    for number in range(1, 11):
        answer(client, number, number not in wrong)
    return client.get("/daily")


@pytest.fixture
def pass_days(wait):
    def skip(days):
        noon = clock.midnight(clock.today() + timedelta(days=days)) + 12 * clock.HOUR
        wait((noon - clock.now()) / clock.SECOND, sweep=False)

    return skip


def test_the_hands_get_closer_and_outlast_their_game(db):
    hands, before = questions(), words(Client().get("/daily"))
    values = [list(each.advice.values.values()) for each in hands]
    margins = [best - second for best, second, *_ in values]
    assert len({each.advice.square for each in hands}) == 10
    assert margins == sorted(margins, reverse=True)
    assert margins[0] > 0.2 > 0.03 > margins[-1]
    Game.objects.update(retired=True)
    assert (questions(), words(Client().get("/daily"))) == (hands, before)


def test_only_the_first_try_at_the_next_hand_counts(hers):
    assert "data-mark" not in hers.get("/daily?hand=1").text
    assert "Hand 1 of 10" in answer(hers, 2)
    assert "not one of this hand’s moves" in answer(hers, 1, move="\0")
    assert "You chose" in answer(hers, 1, right=False)
    assert "The first try counts." in answer(hers, 1)
    assert DailyResult.objects.get().score == 0
    assert list(DailyHand.objects.exclude(answered=0).values_list("answered", "right")) == [(1, 0)]


def test_a_tab_left_open_past_midnight_files_nothing(hers, pass_days):
    yesterday = clock.today().isoformat()
    pass_days(1)
    assert "was not counted" in answer(hers, 1, day=yesterday)
    assert not DailyResult.objects.exists()


def test_a_visitor_becomes_a_guest_by_answering_and_sees_how_others_did(hers):
    visitor, players = Client(), Player.objects.count()
    visitor.get("/daily")
    assert "No one else has answered yet." in answer(hers, 1, right=False)
    assert Player.objects.count() == players
    assert " 0% right, out of 1 other player." in answer(visitor, 1)
    assert Player.objects.count() == players + 1
    assert "50% right, out of 2 other players." in answer(Client(), 1)


def test_a_site_by_invitation_lets_no_stranger_in_this_way(db):
    set_joining("invitation")
    assert "/daily" not in Client().get("/").text
    assert "join by invitation" in answer(Client(), 1)
    assert not DailyResult.objects.exists()


@pytest.mark.slow
def test_the_result_has_a_score_and_a_streak_and_no_move(hers, pass_days):
    pasted = finish(hers, wrong=[2, 10]).text.partition('id="result">')[2].partition("</pre>")[0]
    assert pasted.splitlines()[1:] == ["✓✗✓✓✓✓✓✓✓✗ 8/10", "http://testserver/daily"]
    pass_days(1)
    assert "Streak: 1 day." in words(hers.get("/"))
    assert "Streak: 2 days." in words(finish(hers))
    pass_days(1)
    answer(hers, 1)
    pass_days(1)
    assert "Streak" not in words(hers.get("/daily"))


def test_a_player_on_a_break_is_not_invited_even_after_signing_out(alice, hers):
    answer(hers, 1)
    assert "/daily" in hers.get("/").text
    protection.change(alice.id, TakeBreak(clock.now() + clock.DAY))
    assert "/daily" not in hers.get("/").text
    hers.post("/logout")
    assert "/daily" not in hers.get("/").text
    assert "is on a break" in answer(hers, 1)


def test_results_are_in_the_download_and_go_with_the_account(alice, hers):
    answer(hers, 1)
    [day] = json.loads(b"".join(personal_data.document(alice.player)))["account"]["daily_ten"]
    assert (day["moves"], day["score"]) == ([questions()[0].advice.move], 1)
    closing.close(alice.player)
    daily_ten.answer(alice.id, DailyHand.objects.get(number=1), "hit")
    assert not DailyResult.objects.exists()


def test_old_days_are_tidied(hers, pass_days):
    for days in (-40, 40):
        pass_days(days)
        answer(hers, 1)
    steady_clock()
    tasks.tidy()
    assert (DailyResult.objects.get().day, DailyHand.objects.count()) == (clock.today(), 10)
