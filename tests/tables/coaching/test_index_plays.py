"""Index plays on the chart, in the terminal, and in the grades of a player who counts."""

import io
import json

import pytest
from django.core.management import call_command

from casino.accounts.access import closing
from ledger.models import Player
from tables.blackjack.rules import Rules
from tables.coaching.report import report
from tables.writing import operating
from tests.support.gambler import Gambler
from tests.support.page_client import browser_of, words

pytestmark = pytest.mark.django_db

FOUR_TENS = "TS TH TD TC"
TWELVE = "KS 4H 2D 9C 9S 8H"  # Against a 4. The chart stands, and a counter hits below zero.


def say(gambler, counts):
    assert browser_of(gambler.player).post("/account/counting", {"counts": counts}).url


def hit_twelve(gambler, stack):
    """Returns the moves that the table would have corrected."""
    stack(TWELVE)
    gambler.deal(1000)
    hint = browser_of(gambler.player).get(f"/api/v1/tables/{gambler.table}/hint").json()
    gambler.play("hit")
    return {each["move"] for each in hint["mistakes"]}


def decision(gambler):
    path = f"/api/v1/rounds/{gambler.view['last_round']}/review"
    [only] = browser_of(gambler.player).get(path).json()["decisions"]
    return only


def mistakes(gambler):
    """How many the review, Your play and practice each find."""
    hands = browser_of(gambler.player).get("/practice").context["data"]["hands"]
    to_practise = sum(bool(hand["mistake"]) for hand in hands)
    return decision(gambler)["mistake"], report(gambler.id).score.wrong, to_practise


@pytest.mark.sqlite_only
def test_a_right_index_play_is_no_mistake_for_as_long_as_the_player_says_they_count(stack):
    gambler = Gambler()
    stack(FOUR_TENS)
    gambler.play_round(1000)
    assert "hit" in hit_twelve(gambler, stack)
    assert mistakes(gambler) == (1, 1, 1)
    say(gambler, "yes")
    assert mistakes(gambler) == (0, 0, 0)
    made = decision(gambler)
    assert [made[key] for key in ("running_count", "true_count", "cost")] == [-3, -1, 0]
    assert made["index_play"]
    assert hit_twelve(gambler, stack) == {"double"}
    say(gambler, "no")
    assert mistakes(gambler) == (1, 2, 1)


def test_a_counter_who_leaves_the_chart_at_the_wrong_count_is_still_wrong(stack):
    gambler = Gambler()
    say(gambler, "yes")
    assert "hit" in hit_twelve(gambler, stack)
    assert mistakes(gambler) == (1, 1, 1)


def test_the_setting_is_in_the_download_and_goes_with_the_account():
    gambler = Gambler()
    say(gambler, "yes")
    download = browser_of(gambler.player).get("/account/data")
    assert json.loads(b"".join(download))["account"]["counts_cards"] is True
    closing.close(Player.objects.get(pk=gambler.id))
    assert not Player.objects.get(pk=gambler.id).counts_cards


def test_the_chart_shows_indices_unless_the_game_cannot_be_counted(client, stack):
    page = words(client.get("/games/classic"))
    assert "Insure at +3 or above." in page
    assert "Split at +5 or above, or else Stand." in page
    operating.save_game("classic", Rules(penetration=0), None, "test")
    page = words(client.get("/games/classic"))
    assert "cannot be counted" in page
    assert "or above" not in page
    gambler = Gambler()
    hit_twelve(gambler, stack)
    assert decision(gambler)["true_count"] is None


def printed(*arguments):
    call_command("odds", *arguments, stdout=(out := io.StringIO()))
    return out.getvalue()


@pytest.mark.sqlite_only
@pytest.mark.slow
def test_the_command_lists_indices_only_when_asked():
    assert "indices" not in json.loads(printed("--json"))
    assert json.loads(printed("--counting", "--json"))["indices"][0] == {
        "hand": "insurance", "up": 1, "move": "insure", "otherwise": "pass", "true_count": 3,
    }  # fmt: skip
    listed = " ".join(printed("--counting", "--no-color").split())
    assert "pair 10 5 +5 split stand" in listed
    assert "pair A A -4 split hit" in listed
    assert "pair 3 2 0 split hit" in listed
    assert "cannot be counted" in printed("penetration=0", "--counting")
