import random
from collections import Counter
from functools import cache
from itertools import accumulate, islice
from statistics import fmean

import pytest

from tables.blackjack.commands import Command
from tables.blackjack.decide import decide
from tables.blackjack.legality import UNLIMITED, options
from tables.blackjack.odds.alarm import Tally, assess, improbable_players, tally_round
from tables.blackjack.odds.edge import odds_for
from tables.blackjack.rules import CHIP, Rules
from tables.coaching.simulation import PLAYER, played_rounds, seeded_dealer

LOOSE_RATE = 0.05  # A few hundred histories are enough to show whether so high a rate is kept.


@cache
def real_nets():
    """The nets of three spots betting a chip each, for each of 4,000 real rounds."""
    strategy, bets = odds_for(Rules()).strategy, dict.fromkeys([1, 2, 3], CHIP)
    tables = played_rounds(Rules(), seeded_dealer("honest"), strategy.play, bets)
    return [[spot.net for spot in table.spots] for table in islice(tables, 4000)]


def honest_rounds(odds, spots, chance):
    """Resamples the real rounds, weighted so that their mean is exactly the theoretical one."""
    nets = Counter(sum(round_[:spots]) for round_ in real_nets())
    mean = -spots * odds.house_edge_percent
    won = sum((net - mean) * count for net, count in nets.items() if net > mean)
    lost = sum((mean - net) * count for net, count in nets.items() if net < mean)
    weights = list(accumulate(n * (lost if net > mean else won) for net, n in nets.items()))

    def play(rounds, chips):
        drawn = Counter(chance.choices(list(nets), cum_weights=weights, k=rounds))
        one = tally_round([chips * CHIP] * spots, 0)
        return Tally(
            rounds,
            rounds * one.bet,
            sum(chips * net * count for net, count in drawn.items()),
            rounds * one.spot_squares,
            rounds * one.round_squares,
            sum((chips * net) ** 2 * count for net, count in drawn.items()) // CHIP**2,
        )

    return play


def test_a_round_is_tallied_whole_and_tallies_add_up():
    assert tally_round([200, 300], -150) + tally_round([100], 100) == Tally(2, 600, -50, 14, 26, 4)


@pytest.mark.slow
def test_the_variance_and_covariance_are_those_of_the_real_game(classic):
    assert fmean(a * a + b * b + c * c for a, b, c in real_nets()) / 3 / CHIP**2 == pytest.approx(
        classic.variance, abs=0.06
    )
    assert fmean(a * b + b * c + c * a for a, b, c in real_nets()) / 3 / CHIP**2 == pytest.approx(
        classic.covariance, abs=0.05
    )


STAKING = {
    "flat on three spots": (3, lambda chance, tally: (40, 5)),
    "a round a day": (1, lambda chance, tally: (1, 5)),
    "a rare whale": (1, lambda chance, tally: (1, 500) if chance.random() < 0.05 else (20, 1)),
    "chasing losses": (1, lambda chance, tally: (1, min(500, max(1, 1 - tally.net // CHIP)))),
}


@pytest.mark.parametrize("staking", STAKING)
def test_honest_play_looked_at_daily_alarms_at_no_more_than_the_stated_rate(classic, staking):
    chance, histories, (spots, stake) = random.Random(staking), 300, STAKING[staking]
    play = honest_rounds(classic, spots, chance)
    alarms = naive_alarms = 0
    for _ in range(histories):
        tally, looks = Tally(), []
        for _ in range(100):
            tally += play(*stake(chance, tally))
            looks.append(assess([(tally, classic)], LOOSE_RATE))
        alarms += any(look.alarm for look in looks)
        naive_alarms += any(look.deviations > 1.645 for look in looks)
    assert alarms <= LOOSE_RATE * histories
    if staking.startswith("flat"):
        # An ordinary confidence interval, checked every day, would have alarmed far too often.
        assert naive_alarms > 3 * LOOSE_RATE * histories


def test_one_huge_win_among_small_bets_is_no_alarm(classic):
    tally = Tally(1000, 1000 * CHIP, 0, 1000, 1000, 1300) + tally_round([50_000], 400_000)
    assert not assess([(tally, classic)]).alarm


def test_the_band_is_centred_on_theory_and_a_house_that_wins_raises_no_alarm(classic):
    assert assess([(Tally(), classic)]) is None
    result = assess([(sum([tally_round([CHIP], -CHIP)] * 200, Tally()), classic)])
    assert result.theoretical_percent == pytest.approx(classic.return_percent)
    assert result.actual_percent == 0 < result.low_percent < result.high_percent
    assert not result.alarm


def test_a_player_who_knows_the_coming_cards_is_found_among_a_thousand_honest_ones(classic):
    dealer = seeded_dealer("stolen key")

    def net_after(table, play):
        states = decide(table, Command(play, PLAYER, version=table.version), 0, dealer).states
        if states[-1].round != table.round:
            return states[-2].spots[0].net
        return max(net_after(states[-1], p) for p in options(states[-1], PLAYER, UNLIMITED)[0])

    def foresee(table, legal):
        return max(legal, key=lambda play: net_after(table, play))

    rounds = islice(played_rounds(Rules(), dealer, foresee, {1: 10 * CHIP}), 1000)
    cheat = sum((tally_round([10 * CHIP], table.spots[0].net) for table in rounds), Tally())
    chance = random.Random(1)
    play = honest_rounds(classic, 1, chance)
    tallies = {n: play(chance.randint(1, 1000), chance.choice([1, 10, 500])) for n in range(1000)}
    parts = {player: [(tally, classic)] for player, tally in (tallies | {"cheat": cheat}).items()}
    assert [player for player, _ in improbable_players(parts, len(parts))] == ["cheat"]
    assert assess(parts["cheat"]).alarm


def test_a_streak_that_is_improbable_for_one_player_is_not_among_a_million(classic):
    parts = {"lucky": [(sum([tally_round([CHIP], CHIP)] * 35, Tally()), classic)]}
    assert improbable_players(parts, 1)
    assert not improbable_players(parts, 1_000_000)
