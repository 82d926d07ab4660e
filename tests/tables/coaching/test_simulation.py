import json
from math import sqrt

import pytest
from django.core.management import CommandError, call_command
from msgspec.structs import replace

from casino.management.commands import odds, simulate
from tables.blackjack.odds.edge import odds_for
from tables.blackjack.odds.rulebook import hand_of
from tables.blackjack.odds.strategy import Strategy
from tables.blackjack.rules import Rules
from tables.blackjack.state import Spot, Table
from tables.coaching import simulation

pytestmark = pytest.mark.sqlite_only


@pytest.mark.slow
def test_a_seed_gives_one_result_on_any_number_of_cores_and_it_agrees_with_the_odds(classic):
    done = []
    alone = simulation.simulate(Rules(), classic.strategy, 7000, seed="a", workers=1)
    shared = simulation.simulate(
        Rules(), classic.strategy, 7000, seed="a", workers=2, progress=done.append
    )
    assert alone == shared
    assert done == [5000, 2000]
    error = 100 * sqrt(classic.variance / 7000)
    assert alone.standard_error_percent == pytest.approx(error, rel=0.04)
    assert alone.house_edge_percent == pytest.approx(classic.house_edge_percent, abs=3 * error)


def test_a_bad_strategy_shows_in_the_edge_even_under_rules_that_fit_only_one_spot(classic):
    doubles = dict.fromkeys(range(4, 21), ("double", "hit"))
    column = replace(classic.strategy.columns[2], hard=doubles)
    strategy = Strategy(dict.fromkeys(range(1, 11), column), insure=True)
    rules = Rules(decks=1, max_hands=4, penetration=90, min_bet=500)
    assert simulation.simulate(rules, strategy, 1000, seed="a").house_edge_percent > 25


@pytest.mark.slow
def test_the_chart_plays_both_european_and_resplit_rules_through_the_real_game():
    rules = Rules(decks=1, penetration=0, peek="none", resplit_aces=True, max_hands=3)
    expected = odds_for(rules)
    result = simulation.simulate(rules, expected.strategy, 5000, seed="a")
    margin = 3 * result.standard_error_percent
    assert result.house_edge_percent == pytest.approx(expected.house_edge_percent, abs=margin)


@pytest.mark.parametrize(
    ("points", "legal", "play"),
    [
        ((1, 7), ["hit", "stand", "double"], "double"),
        ((1, 7), ["hit", "stand"], "stand"),
        ((5, 6), ["hit", "stand"], "hit"),
        ((8, 8), ["hit", "stand", "double"], "stand"),
        ((1, 1), ["hit", "stand"], "hit"),
        ((8, 8), ["insure", "pass"], "pass"),
    ],
)
def test_the_strategy_falls_back_to_a_legal_play(classic, points, legal, play):
    spot = Spot(1, 1, 100, "", (hand_of(*points),))
    table = Table("t", stage="playing", spots=(spot,), dealer=hand_of(6))
    assert classic.strategy.play(table, legal) == play


def test_odds_prints_the_edge_and_the_chart(capsys):
    call_command(odds.Command())
    words = " ".join(capsys.readouterr().out.split())
    assert "House edge 0.460%" in words
    assert "18 S Ds Ds Ds Ds S S H H H" in words


@pytest.mark.slow
def test_odds_prints_json_for_rules_as_people_type_them(capsys):
    call_command(odds.Command(), " Max_Hands = 4", "--json")
    result = json.loads(capsys.readouterr().out)
    assert result["house_edge_percent"] == pytest.approx(0.406, abs=0.001)


def test_simulate_keeps_its_progress_out_of_its_json(capsys, classic):
    call_command(simulate.Command(), "--rounds", "200", "--seed", "b", "--json")
    out, err = capsys.readouterr()
    expected = simulation.simulate(Rules(), classic.strategy, 200, seed="b")
    assert json.loads(out)["house_edge_percent"] == expected.house_edge_percent
    assert json.loads(out)["standard_error_percent"] == expected.standard_error_percent
    assert "200/200" in err


@pytest.mark.parametrize("word", ["decks=9", "colour=red", "decks"])
@pytest.mark.parametrize(("command", "more"), [(odds, []), (simulate, ["--rounds=5"])])
def test_unusable_rules_exit_with_two_and_are_named(command, more, word):
    with pytest.raises(CommandError, match=word.split("=")[0]) as caught:
        call_command(command.Command(), word, *more)
    assert caught.value.returncode == 2
