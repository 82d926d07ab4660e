from itertools import pairwise

import pytest

from casino.website.templatetags import rooms


def test_a_latecomers_line_starts_at_the_round_that_they_joined():
    chart = rooms.chips_chart({1: {0: 10_000, 1: 5000, 2: 0}, 2: {1: 10_000, 2: 20_000}})
    assert chart.ticks == [25_000, 20_000, 15_000, 10_000, 5000, 0]
    assert chart.paths == {1: "M0 600L500 800L1000 1000", 2: "M500 600L1000 200"}
    assert chart.rounds == {0: 0, 1: 50, 2: 100}


@pytest.mark.parametrize("first", [0, 37])
def test_the_axis_names_both_ends_and_few_enough_rounds_to_read(first):
    for last in range(first + 1, first + 101):
        rounds = rooms.chips_chart({1: dict.fromkeys(range(first, last + 1), 500)}).rounds
        across = list(rounds.values())
        assert (rounds[first], rounds[last]) == (0, 100)
        assert min(b - a for a, b in pairwise(across)) >= 10
