from itertools import combinations_with_replacement, product

import pytest

from tables.blackjack.odds import chart
from tables.blackjack.odds.choices import Situation
from tables.blackjack.odds.coach import advise
from tables.blackjack.odds.edge import odds_for
from tables.blackjack.odds.rulebook import hand_of, legal_moves
from tables.blackjack.rules import Rules
from tables.wording.advice import why

ONE_DECK = Rules(decks=1, max_hands=4, hit_soft_17=True, surrender=True, double_after_split=False)
EUROPEAN = Rules(peek="none", double_on="9-11")
MOVE_OF = {letter: move for move, letter in chart.LETTERS.items()}


def advice_for(ranks, up, legal, rules=None):
    cards = tuple(rank + "S" for rank in ranks)
    return advise(odds_for(rules or Rules()), Situation(cards, up + "H", tuple(legal.split())))


def every_situation(rules):
    """Hands of two and three cards, with and without the moves that chips or a split can bar."""
    for size, up in product((2, 3), chart.UP_CARDS):
        for points in combinations_with_replacement(range(1, 11), size):
            if (hand := hand_of(*points)).total < 21:
                for barred in ((), ("double", "split"), ("split", "surrender"), ("double",)):
                    if points == (1, 1) and barred == ("split", "surrender"):
                        continue  # Aces that have been split never double.
                    legal = tuple(move for move in legal_moves(hand, rules) if move not in barred)
                    yield points, hand, up, Situation(hand.cards, hand_of(up).cards[0], legal)


@pytest.mark.slow
@pytest.mark.parametrize("rules", [Rules(), ONE_DECK, EUROPEAN], ids=["usual", "one", "european"])
def test_the_advice_is_what_the_printed_chart_says_and_its_reason_is_true(rules):
    odds = odds_for(rules)
    printed = {
        (name, label, up): [MOVE_OF[letter] for letter in chart.code(cell).upper()]
        for name, rows in chart.sections(odds.strategy).items()
        for label, cells in rows
        for up, cell in zip(chart.UP_CARDS, cells, strict=True)
    }
    for points, hand, up, situation in every_situation(rules):
        advice = advise(odds, situation)
        pair = printed.get(("pairs", ",".join(map(chart.card_label, points)), up), [])
        total = printed.get(("soft" if hand.soft else "hard", str(hand.total), up))
        read = [*pair, *(total or ["hit" if hand.total < 13 else "stand"])]
        assert advice.move == next(move for move in read if move in situation.legal), situation
        value = advice.values[advice.move]
        assert value == max(advice.values.values()), situation
        if "wins more often" in why(advice):
            assert value > 0
        if "more than half" in why(advice):
            assert sorted(advice.values.values())[-2] < -0.5


def test_the_values_and_the_dealers_busts_are_near_the_published_ones():
    eleven = advice_for("56", "6", "hit stand double")
    assert eleven.values == pytest.approx({"double": 0.68, "hit": 0.34, "stand": -0.15}, abs=0.01)
    assert "busts 42% of the time" in why(advice_for("T3", "6", "hit stand"))
    assert "just 23% of the time" in why(advice_for("T5", "T", "hit stand"))


def test_a_split_ace_that_cannot_split_again_can_only_stand():
    advice = advice_for("AA", "6", "stand")
    assert (advice.move, why(advice)) == ("stand", "It is the only move open to you.")
