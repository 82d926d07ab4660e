import pytest

from tables.blackjack.cards import CARDS
from tables.blackjack.odds.basic_strategy import basic_strategy
from tables.blackjack.odds.counting import Index, index_play, running_count, true_count
from tables.blackjack.odds.edge import odds_for
from tables.blackjack.odds.unseen import draws, shoe_of
from tables.blackjack.rules import Rules

# The Illustrious 18, from Don Schlesinger's Blackjack Attack, as they are quoted in
# https://github.com/mhluska/blackjack-simulator (src/hi-lo-deviation-checker.ts).
PUBLISHED = [
    ("insurance", 1, "insure", "pass", 3),
    ("hard 16", 10, "stand", "hit", 0),
    ("hard 15", 10, "stand", "hit", 4),
    ("pair 10", 5, "split", "stand", 5),
    ("pair 10", 6, "split", "stand", 4),
    ("hard 10", 10, "double", "hit", 4),
    ("hard 12", 3, "stand", "hit", 2),
    ("hard 12", 2, "stand", "hit", 3),
    ("hard 11", 1, "double", "hit", 1),
    ("hard 9", 2, "double", "hit", 1),
    ("hard 10", 1, "double", "hit", 4),
    ("hard 9", 7, "double", "hit", 3),
    ("hard 16", 9, "stand", "hit", 5),
    ("hard 13", 2, "stand", "hit", -1),
    ("hard 12", 4, "stand", "hit", 0),
    ("hard 12", 5, "stand", "hit", -2),
    ("hard 12", 6, "stand", "hit", -1),
    ("hard 13", 3, "stand", "hit", -2),
]


def counts(odds):
    return {(i.hand, i.up, i.move, i.otherwise): i.true_count for i in odds.indices}


def test_the_default_rules_give_the_published_indices(classic):
    published = {row[:4]: row[4] for row in PUBLISHED}
    assert {key: counts(classic)[key] for key in published} == pytest.approx(published, abs=1)


@pytest.mark.slow
def test_without_a_peek_no_count_doubles_ten_against_an_ace():
    found = counts(odds_for(Rules(peek="none", double_on="9-11")))
    assert ("hard 10", 1, "double", "hit") not in found
    assert {hand for hand, _, move, _ in found if move == "double"} == {
        "hard 9", "hard 10", "hard 11", "pair 5",
    }  # fmt: skip


@pytest.mark.slow
def test_a_point_of_true_count_is_worth_half_a_percent_as_the_rules_page_says(classic):
    # In six decks, one card of each low rank gives way to a high one. That counts +10.
    shoe, count = shoe_of([25, 23, 23, 23, 23, 23, 24, 24, 24, 100]), 10 / 6
    net = sum(chance * basic_strategy(Rules(), up, left)[2] for up, chance, left in draws(shoe))
    assert (100 * net + classic.house_edge_percent) / count == pytest.approx(0.5, abs=0.05)


def test_a_deck_counts_to_zero_and_true_counts_are_rounded_down():
    assert (running_count(CARDS), running_count(["2S", "6H", "7D", "KC", "5C"])) == (0, 2)
    assert [true_count(running, 104) for running in (5, 4, -1, -4)] == [2, 2, -1, -2]


@pytest.mark.parametrize(
    ("chart", "legal", "count", "move"),
    [
        ("surrender", "hit stand surrender", -1, "hit"),
        ("surrender", "hit stand surrender", 0, "surrender"),
        ("surrender", "hit stand surrender", 5, "surrender"),
        ("hit", "hit stand", 3, "hit"),
        ("hit", "hit stand", 4, "stand"),
    ],
)
def test_an_index_play_is_among_the_legal_moves(chart, legal, count, move):
    indices = [Index("hard 15", 10, "surrender", "hit", 0), Index("hard 15", 10, "stand", "hit", 4)]
    assert index_play(indices, chart, legal.split(), count) == move
