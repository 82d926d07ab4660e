import pytest

from ledger import clock
from ledger.refusals import RefusedError, unless_already_so
from tables.writing import cashier, operating, protection
from tests.support.gambler import Gambler

pytestmark = pytest.mark.django_db
HOUR = 3600


def limit(gambler, setter="player", **values):
    with unless_already_so():
        protection.set_limits(gambler.id, values, setter, None)
    return gambler.wallet_state.terms.limit(next(iter(values)), clock.now())


def test_tightening_is_immediate_and_loosening_waits_48_hours(wait):
    gambler = Gambler()
    assert limit(gambler, daily_stake=5000) == 5000
    assert limit(gambler, daily_stake=None) == 5000
    wait(47 * HOUR)
    assert limit(gambler, daily_stake=None) == 5000
    wait(HOUR)
    assert gambler.wallet_state.terms.limit("daily_stake", clock.now()) is None


def test_tightening_cancels_a_loosening_that_waits(wait):
    gambler = Gambler()
    for value in (5000, 9000, 5000):
        limit(gambler, daily_stake=value)
    wait(49 * HOUR)
    assert gambler.wallet_state.terms.limit("daily_stake", clock.now()) == 5000


def test_the_stricter_of_the_players_and_the_operators_limits_wins():
    gambler = Gambler()
    limit(gambler, "operator", daily_loss=2000)
    assert limit(gambler, daily_loss=9000) == 2000
    assert limit(gambler, daily_loss=1000) == 1000


@pytest.mark.parametrize(
    ("cards", "play"),
    [("8S 9H 8D 8C", "split"), ("8S 9H 3D 8C", "double"), ("8S AH 3D 8C", "insure")],
)
def test_doubles_splits_and_insurance_count_towards_a_limit(stack, cards, play):
    stack(cards)
    gambler = Gambler()
    limit(gambler, daily_stake=1400)
    assert play not in gambler.deal(1000)["view"]["you"]["legal"]
    assert gambler.refusal(play) == "limit_reached"


def test_chips_held_at_one_table_count_at_another_and_returned_ones_do_not():
    gambler = Gambler()
    limit(gambler, daily_stake=1500)
    gambler.bet(1000)
    gambler.bet(1500)
    gambler.bet(1000)
    gambler.table = "classic"
    assert gambler.refusal("bet", bets={1: 600}) == "limit_reached"
    gambler.bet(500)


def test_a_loss_limit_counts_the_net_and_starts_again_each_day(stack, wait):
    gambler = Gambler()
    wait(24 * HOUR - clock.now() // clock.SECOND % (24 * HOUR) + 10 * HOUR)  # Far from midnight.
    limit(gambler, daily_loss=1000)
    stack("TS 9H TD 8C")
    gambler.play_round(1000)
    stack("TS TH 7D TC")
    gambler.play_round(2000)
    assert gambler.view["you"]["legal"] == []
    assert gambler.refusal("bet", bets={1: 100}) == "limit_reached"
    wait(24 * HOUR)
    gambler.bet(1000)


def test_a_break_lets_the_open_round_finish_and_cannot_be_cut_short(stack, wait):
    stack("TS 9H TD 8C")
    gambler = Gambler()
    gambler.deal(1000)
    protection.take_break(gambler.id, 24 * clock.HOUR)
    protection.take_break(gambler.id, 1)
    assert gambler.play("stand")["view"]["you"]["balance"] == 101_000
    wait(23 * HOUR)
    assert gambler.refusal("rebet") == "excluded"
    wait(HOUR)
    gambler.play("rebet")


def test_the_top_up_is_for_the_broke_and_comes_once_an_hour(stack, wait):
    stack("TS TH 7D TC")
    gambler = Gambler(cents=150)
    gambler.bet(100)
    with pytest.raises(RefusedError, match="enough chips"):
        cashier.top_up(gambler.id, 100)
    gambler.play("deal", "stand")
    assert cashier.top_up(gambler.id, 100).balance == 100_000
    stack("TS TS TH 7D 7D TC")
    gambler.play_round(50_000, 50_000)
    with pytest.raises(RefusedError, match="once an hour"):
        cashier.top_up(gambler.id, 100)
    wait(HOUR)
    assert cashier.top_up(gambler.id, 100).balance == 100_000


def test_staff_cannot_pay_themselves_void_their_own_round_or_overdraw_a_wallet():
    gambler = Gambler()
    gambler.bet(1000)
    with pytest.raises(RefusedError, match="their own"):
        cashier.adjust(gambler.id, 100, gambler.id, "why", None)
    with pytest.raises(RefusedError, match="below zero"):
        cashier.adjust(gambler.id, -99_001, None, "why", None)
    with pytest.raises(Exception, match="play in"):
        operating.void_round(gambler.table, 1, gambler.id, "why")
