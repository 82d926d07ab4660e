import pytest

from tests.support.gambler import Gambler, event_types

pytestmark = pytest.mark.django_db


@pytest.fixture
def pair():
    """Ann on spot 1 and Bob on spot 2, with bets down."""
    ann, bob = Gambler("classic", name="ann"), Gambler("classic", name="bob")
    ann.bet()
    bob.bet(first_spot=2)
    return ann, bob


def play_out(ann, bob):
    ann.play("deal")
    bob.play("deal")
    ann.play("stand")
    bob.play("stand")


def test_the_round_starts_when_everyone_is_ready(pair, stack):
    stack("TS TH 9C 8S 8H 8D")
    ann, bob = pair
    assert ann.play("deal")["view"]["phase"] == "betting"
    assert ann.refusal("deal") == "illegal_move"
    view = bob.play("deal")["view"]
    assert [spot["name"] for spot in view["spots"]] == ["ann", "bob"]
    assert bob.refusal("stand") == "not_your_turn"
    assert bob.refusal("bet", bets={3: 100}) == "illegal_move"


def test_a_new_bet_undoes_ready_and_leaves_the_clock_alone(pair, wait):
    ann, bob = pair
    ann.play("deal")
    wait(10)
    assert ann.bet(2000)["view"]["seconds_left"] <= 5
    assert bob.play("deal")["view"]["phase"] == "betting"


def test_the_round_starts_when_the_only_unready_player_withdraws(pair):
    ann, bob = pair
    ann.play("deal")
    assert "bets_closed" in event_types(bob.play("bet", bets={}))


def test_another_players_bet_or_insurance_never_makes_mine_stale(pair, stack):
    stack("TS TH AC 8S 8H 8D")
    ann, bob = pair
    seen = ann.view["version"]
    bob.bet(500, first_spot=2)
    ann.play("deal", version=seen)
    seen = bob.play("deal")["view"]["version"]
    bob.play("insure", version=seen)
    assert event_types(ann.play("pass", version=seen)) == ["insurance_passed", "dealer_peeked"]


def test_last_rounds_spots_are_kept_through_the_next_window_and_no_longer(pair, stack, wait):
    stack("TS TH 9C 8S 8H 8D")
    ann, bob = pair
    play_out(ann, bob)
    newcomer = Gambler("classic")
    assert newcomer.refusal("bet", bets={2: 100}) == "spot_taken"
    assert ann.play("rebet", "deal")["view"]["phase"] == "betting"  # Bob may yet bet.
    wait(16)
    ann.play("stand")
    newcomer.bet(first_spot=2)
    assert bob.refusal("rebet") == "illegal_move"


def test_a_full_table_whose_players_left_opens_up_again(stack, wait):
    stack("TS " * 7 + "9C " + "TH " * 7 + "8D")
    for spot in range(1, 8):
        Gambler("classic").bet(first_spot=spot)
    wait(16)
    for _ in range(7):
        wait(21)
    newcomer = Gambler("classic")
    assert newcomer.view["you"]["legal"] == []
    assert newcomer.refusal("bet", bets={1: 100}) == "spot_taken"
    wait(16)
    newcomer.bet()


def test_a_player_takes_at_most_three_spots():
    assert Gambler("classic").refusal("bet", bets=dict.fromkeys(range(1, 5), 100)) == "bad_bet"
