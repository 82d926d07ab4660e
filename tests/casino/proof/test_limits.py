"""The audit finds a site that ignores limits, breaks or suspensions, and accuses no honest one."""

import gzip
import random
from pathlib import Path

import pytest
from msgspec import UNSET
from msgspec.structs import replace

from casino.accounts.access import earlier_players
from ledger import clock
from ledger.models import Event, Wallet
from ledger.refusals import unless_already_so
from ledger.wallets import decide
from ledger.wallets.events import LimitSet
from ledger.wallets.stream import WalletStream
from tables.blackjack.legality import Funds
from tables.streams import money
from tables.writing import operating, protection
from tables.writing.unit import unit_of_work
from tests.casino.proof import limited_play
from tests.casino.proof.everything import use_key
from tests.support.gambler import Gambler

pytestmark = pytest.mark.sqlite_only

UNDATED = "Not proved: that daily limits allowed stakes"


@pytest.fixture(autouse=True)
def _just_after_noon(db, wait, settings, monkeypatch):
    settings.TIME_ZONE = "UTC"
    wait((12 * clock.HOUR + clock.MINUTE - clock.now()) % clock.DAY / clock.SECOND)
    use_key(monkeypatch, b"a")
    yield
    clock.local_day.cache_clear()


@pytest.fixture
def gambler():
    return Gambler()


@pytest.fixture
def careless(monkeypatch):
    """The site checks nothing but the balance."""
    monkeypatch.setattr(money, "funds", lambda state, now: Funds(state.balance))


@pytest.fixture
def undated(monkeypatch):
    """Stakes do not state their day, as in release 0.1.0."""
    payment = money.payment

    def without_day(event, table, day):
        paid = payment(event, table, day)
        return replace(paid, day=UNSET) if paid.type == "stake_held" else paid

    monkeypatch.setattr(money, "payment", without_day)


def limit(gambler, setter="player", **values):
    with unless_already_so():
        protection.set_limits(gambler.id, values, setter, None)


def last(gambler, kind):
    return Event.objects.filter(stream=f"wallet:{gambler.id}", type=kind).latest("version")


def assert_one_fault(both, event, words):
    for ran in both():
        assert ran.names("[limit]", f"{event.stream}, version {event.version}:", words), ran.out
        assert len(ran.faults) == 1, ran.out


def assert_clean(both):
    for ran in both():
        assert ran.status == 0, ran.out
        assert UNDATED not in ran.out


def test_a_stake_during_a_break_is_a_fault(gambler, careless, wait, both):
    protection.take_break(gambler.id, clock.DAY)
    wait(86_401)
    gambler.play_round()
    wait(-60)  # The wallet's date stays after the break, and its clock is back in it.
    gambler.bet(1000)
    words = f"A stake of 10 chips in round {gambler.table}-2 was accepted during a break."
    assert_one_fault(both, last(gambler, "stake_held"), words)


def test_a_stake_during_a_suspension_is_a_fault(gambler, careless, both):
    protection.set_suspended(gambler.id, True, None, "test")
    gambler.bet(1000)
    stake = last(gambler, "stake_held")
    protection.set_suspended(gambler.id, False, None, "test")
    gambler.play_round()
    assert_one_fault(both, stake, "while the player was suspended")


@pytest.mark.parametrize("setter", ["player", "operator"])
def test_the_stake_that_passes_a_days_limit_is_a_fault(gambler, careless, both, setter):
    limit(gambler, setter, daily_stake=2500)
    for _ in range(3):
        gambler.play_round(1000)
    assert_one_fault(both, last(gambler, "stake_held"), "allowed only 5 chips more")


def test_chips_on_another_table_count_as_lost(gambler, careless, both):
    limit(gambler, daily_loss=1500)
    gambler.bet(1000)
    gambler.table = operating.open_private_table(gambler.id, "europeen")
    gambler.bet(500, 100)
    assert_one_fault(both, last(gambler, "stake_held"), "allowed only 0 chips more")


def test_a_stake_under_a_looser_limit_that_still_waits_is_a_fault(gambler, careless, wait, both):
    limit(gambler, daily_stake=500)
    limit(gambler, daily_stake=None)
    wait(47 * 3600)
    gambler.play_round(1000)
    early = last(gambler, "stake_held")
    wait(3600)
    gambler.play_round(1000)
    assert_one_fault(both, early, "allowed only 5 chips more")


def test_bets_may_be_replaced_under_a_new_limit_but_not_raised(gambler, request, both):
    gambler.bet(1000)
    limit(gambler, daily_stake=100)
    gambler.bet(600, 400)
    assert_clean(both)
    request.getfixturevalue("careless")
    gambler.bet(600, 500)
    assert_one_fault(both, last(gambler, "stake_held"), "A stake of 5 chips")


def test_cleared_bets_may_not_be_placed_again_under_a_new_limit(gambler, careless, both):
    gambler.bet(1000)
    limit(gambler, daily_stake=100)
    gambler.play("bet", bets={})
    gambler.bet(1000)
    assert_one_fault(both, last(gambler, "stake_held"), "A stake of 10 chips")


@pytest.mark.parametrize("value", [501, None])
def test_a_loosening_that_did_not_wait_is_a_fault(gambler, monkeypatch, both, value):
    limit(gambler, daily_loss=500)
    monkeypatch.setattr(decide, "LOOSENING_DELAY", 48 * clock.HOUR - 1)
    limit(gambler, daily_loss=value)
    assert_one_fault(both, last(gambler, "limit_set"), "without waiting 48 hours")


@pytest.mark.parametrize(("value", "faults"), [(900, 0), (901, 1)])
def test_a_rise_may_take_the_time_of_a_waiting_one_that_is_as_high(
    gambler, wait, owner, both, value, faults
):
    limit(gambler, daily_loss=500)
    limit(gambler, daily_loss=900)
    wait(3600)
    limit(gambler, daily_loss=700)
    owner.edit(event := last(gambler, "limit_set"), value=value)
    owner.rehash(event.stream)
    assert [ran.out.count("without waiting") for ran in both()] == [faults] * 2


def test_a_loosening_cannot_pass_for_a_first_limit(gambler, owner, both):
    limit(gambler, daily_loss=500)
    limit(gambler, daily_loss=900)
    owner.edit(event := last(gambler, "limit_set"), before=None)
    owner.rehash(event.stream)
    assert all(ran.names("[limit]", "was 5 chips, but this says none") for ran in both())


@pytest.mark.parametrize("days", [-1, -400, 3])
def test_a_false_day_cannot_start_the_limits_afresh(gambler, careless, monkeypatch, both, days):
    limit(gambler, daily_stake=1000)
    gambler.play_round(1000)
    false_day = clock.local_day(clock.now() + days * clock.DAY)
    monkeypatch.setattr(money, "limit_day", lambda terms, now: false_day)
    gambler.bet(1000)
    assert_one_fault(both, last(gambler, "stake_held"), f"counted on {false_day}")


def test_a_round_over_midnight_and_a_new_day_are_clean(gambler, wait, both):
    limit(gambler, daily_stake=2000)
    gambler.play_round(1000)
    wait(12 * 3600 - 120, sweep=False)
    gambler.bet(500)
    wait(120, sweep=False)
    gambler.play_round(1000)
    gambler.play_round(1000)
    assert gambler.refusal("bet", bets={1: 100}) == "limit_reached"
    wait(86_400)
    gambler.play_round(2000)
    assert_clean(both)


def test_a_limit_wiped_from_the_wallets_row_still_counts(gambler, casino, both):
    limit(gambler, daily_stake=1500)
    gambler.play_round(1000)
    Wallet.objects.update(terms="{}")
    gambler.play_round(1000)
    assert casino("rebuild").status == 0
    assert_one_fault(both, last(gambler, "stake_held"), "allowed only 5 chips more")


def test_an_old_stake_that_no_day_allows_is_a_fault(gambler, careless, undated, both):
    limit(gambler, daily_stake=500)
    gambler.bet(500, 100)
    assert_one_fault(both, last(gambler, "stake_held"), "allowed only 0 chips more")


def test_an_old_stake_that_may_belong_to_a_new_day_is_not_accused(gambler, undated, wait, both):
    limit(gambler, daily_stake=1000)
    gambler.play_round(1000)
    wait(12 * 3600)
    gambler.bet(1000)
    stake = last(gambler, "stake_held")
    for ran in both():
        assert ran.status == 0, ran.out
        assert UNDATED in ran.out
        assert f"{stake.stream} version {stake.version}." in ran.out


@pytest.mark.parametrize("seed", range(2))
def test_honest_play_is_proved_whatever_the_clock_and_the_zone_do(wait, settings, both, seed):
    gamblers = [Gambler(), Gambler(), Gambler()]
    gamblers[1].id = gamblers[0].id  # One wallet plays at two tables.
    gamblers[1].table = operating.open_private_table(gamblers[0].id, "europeen")
    for gambler in gamblers:
        limit(gambler, "operator", daily_stake=500)
    assert "limit_reached" in limited_play.play(random.Random(seed), gamblers, wait, settings, 300)
    assert_clean(both)


def test_the_same_play_stored_by_the_first_release_is_not_accused(casino, save):
    """The export is of `limited_play`, run on 0.1.0."""
    export = gzip.decompress(Path(__file__).with_name("limited-play-0.1.0.jsonl.gz").read_bytes())
    ran = casino("verify", save(export))
    assert ran.status == 0, ran.out
    assert UNDATED in ran.out


def test_limits_that_a_newcomer_inherits_are_clean(gambler, both):
    limit(gambler, daily_stake=2500, daily_loss=2000)
    gambler.play_round(1000)
    newcomer = Gambler()
    earlier_players.pass_limits_on([gambler.wallet_state], newcomer.id)
    assert newcomer.refusal("bet", bets={1: 1600}) == "limit_reached"
    newcomer.play_round(500)
    assert_clean(both)


def test_a_first_limit_may_be_lower_until_midnight_if_it_says_so_at_once(gambler, both):
    def set_both(kind, seconds_apart):
        with unit_of_work() as work:
            wallet = work.lock(WalletStream, gambler.id)
            now = clock.now()
            wallet.append(LimitSet(kind, "player", None, 100, now, None, ""), now)
            rise = LimitSet(kind, "player", 100, 900, now + clock.HOUR, None, "")
            wallet.append(rise, now + seconds_apart * clock.SECOND)

    set_both("daily_stake", 0)
    assert_clean(both)
    set_both("daily_loss", 1)
    assert_one_fault(both, last(gambler, "limit_set"), "without waiting")
