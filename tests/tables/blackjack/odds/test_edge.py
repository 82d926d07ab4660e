"""The published figures are Hugues Hoppe's, for total-dependent basic strategy."""

import msgspec
import pytest

from tables.blackjack.cards import ACE
from tables.blackjack.odds import chart
from tables.blackjack.odds.basic_strategy import basic_strategy
from tables.blackjack.odds.edge import Odds, odds_for
from tables.blackjack.odds.rulebook import hand_of
from tables.blackjack.odds.unseen import after_seeing, fresh_shoe
from tables.blackjack.rules import Rules, changed, parse_settings


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "published"),
    [
        ("", 0.460),
        ("max_hands=4", 0.406),
        ("max_hands=4 hit_soft_17=true", 0.618),
        ("max_hands=4 decks=8", 0.432),
        ("decks=1 blackjack_pays=6:5 surrender=true", 1.263),
        ("decks=1 max_hands=4 hit_soft_17=true surrender=true double_after_split=false", 0.156),
        ("peek=none double_on=9-11", 0.665),
        ("decks=8 hit_soft_17=true max_hands=4 surrender=true resplit_aces=true", 0.485),
    ],
)
def test_the_house_edge_is_the_published_one(words, published):
    odds = odds_for(changed(Rules(), parse_settings(words.split())))
    assert odds.house_edge_percent == pytest.approx(published, abs=0.001)


def codes(odds, section):
    rows = chart.sections(odds.strategy)[section]
    return {label: " ".join(map(chart.code, cells)) for label, cells in rows}


def test_the_derived_chart_is_the_well_known_one_for_six_decks(classic):
    assert codes(classic, "hard") == {
        **dict.fromkeys(["5", "6", "7", "8"], "H H H H H H H H H H"),
        "9": "H Dh Dh Dh Dh H H H H H",
        "10": "Dh Dh Dh Dh Dh Dh Dh Dh H H",
        "11": "Dh Dh Dh Dh Dh Dh Dh Dh Dh H",
        "12": "H H S S S H H H H H",
        **dict.fromkeys(["13", "14", "15", "16"], "S S S S S H H H H H"),
        **dict.fromkeys(["17", "18", "19"], "S S S S S S S S S S"),
    }
    assert codes(classic, "soft") == {
        **dict.fromkeys(["13", "14"], "H H H Dh Dh H H H H H"),
        **dict.fromkeys(["15", "16"], "H H Dh Dh Dh H H H H H"),
        "17": "H Dh Dh Dh Dh H H H H H",
        "18": "S Ds Ds Ds Ds S S H H H",
        **dict.fromkeys(["19", "20"], "S S S S S S S S S S"),
    }
    assert codes(classic, "pairs") == {
        **dict.fromkeys(["2,2", "3,3", "7,7"], "P P P P P P H H H H"),
        "4,4": "H H H P P H H H H H",
        "5,5": "Dh Dh Dh Dh Dh Dh Dh Dh H H",
        "6,6": "P P P P P H H H H H",
        **dict.fromkeys(["8,8", "A,A"], "P P P P P P P P P P"),
        "9,9": "P P P P P S P P S S",
        "10,10": "S S S S S S S S S S",
    }
    assert not classic.strategy.insure


@pytest.mark.slow
def test_without_a_peek_under_a_ten_no_more_is_staked_against_one_except_on_aces():
    column = odds_for(Rules(decks=2, peek="ace", double_on="10-11")).strategy.columns[10]
    assert column.hard[11] == column.pairs[8] == ("hit",)
    assert column.pairs[1][0] == "split"


@pytest.mark.slow
def test_with_no_hole_card_the_chart_risks_less_against_a_ten_or_an_ace():
    odds = odds_for(Rules(peek="none", double_on="9-11"))
    assert codes(odds, "hard")["11"] == "Dh Dh Dh Dh Dh Dh Dh Dh H H"
    assert codes(odds, "pairs")["8,8"] == "P P P P P P P P H H"
    assert codes(odds, "pairs")["A,A"] == "P P P P P P P P P H"


@pytest.mark.slow
def test_a_split_ace_that_pairs_again_has_a_move_even_where_the_chart_would_hit_aces():
    rules = Rules(peek="none", resplit_aces=True, max_hands=3)
    column, *_ = basic_strategy(rules, ACE, after_seeing(fresh_shoe(rules.decks), ["AS"]))
    assert chart.code(column.pairs[ACE]) == "Hp"
    aces = hand_of(ACE, ACE, split=True)
    assert column.move(aces, ["stand", "split"]) == "split"
    assert column.move(aces, ["stand"]) == "stand"  # The player cannot pay for the split.


def test_odds_survive_being_stored_as_json(classic):
    assert msgspec.json.decode(msgspec.json.encode(classic), type=Odds) == classic
