import json
from pathlib import Path

import pytest

from tables.blackjack.fair import Draws, commitment
from tables.blackjack.referee import answer


def cases(name):
    lines = (Path(__file__).parent / "cases" / name).read_text().splitlines()
    return [json.loads(line) for line in lines]


@pytest.mark.parametrize(
    "case", cases("rounds.jsonl") + cases("house-rules.jsonl"), ids=lambda case: case["name"]
)
def test_a_round_comes_out_as_the_rules_say(case):
    result = answer(json.dumps(case))
    if "error" in result:
        assert result["error"].pop("message")
    assert result == case["expect"]


@pytest.mark.parametrize("case", cases("draws.jsonl"), ids=lambda case: str(case["number"]))
def test_cards_follow_from_the_seeds(case):
    seed, seeds = bytes.fromhex(case["server_seed"]), ",".join(case["client_seeds"])
    draws = Draws(seed, case["table"], case["number"], seeds, case["shoe"], case["decks"])
    cards = [draws[index] for index in range(20)]
    assert {"commitment": commitment(seed), "cards": cards} == case["expect"]


def outcomes(cards, moves, bets=(1000,), **rules):
    case = {"rules": rules, "bets": bets, "cards": cards.split(), "moves": moves.split()}
    spots = answer(json.dumps(case))["spots"]
    return [(spot["net"], *[hand["outcome"] for hand in spot["hands"]]) for spot in spots]


def test_a_late_dealer_blackjack_pushes_a_blackjack_and_takes_a_21_and_half_a_surrender():
    played = outcomes(
        "AS 5S TS KH KD 6D 6C AC TC", "double surrender", [1000] * 3, peek="ace", surrender=True
    )
    assert played == [(0, "push"), (-2000, "lose"), (-500, "surrender")]


def test_cards_and_moves_are_read_in_any_case():
    assert outcomes("ts 9h Td 8c", "Stand") == [(1000, "win")]


def test_seven_spots_can_be_refereed():
    played = outcomes("TS " * 7 + "9H " + "TD " * 7 + "8C", "stand " * 7, [100] * 7)
    assert played == [(100, "win")] * 7


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("{", "bad_input", "truncated"),
        ("[]", "bad_input", "object"),
        ('{"cards": []}', "bad_input", "bets"),
        ('{"bets": [10.5], "cards": []}', "bad_input", "bets[0]"),
        ('{"bets": [true], "cards": []}', "bad_input", "bets[0]"),
        ('{"bets": [100], "cards": ["1S"]}', "bad_input", "1S"),
        ('{"bets": [100], "cards": [], "moves": ["fold"]}', "bad_input", "fold"),
        ('{"bets": [100], "cards": [], "rules": {"decks": 9}}', "bad_input", "decks"),
        ('{"bets": [100], "cards": [], "rules": {"jokers": 2}}', "bad_input", "jokers"),
        ('{"bets": [100], "cards": [], "rules": {"min_bet": 60000}}', "bad_input", "max_bet"),
        ('{"bets": [100], "cards": ["TS", "9H", "9D"]}', "missing_card", "3 cards"),
        ('{"bets": [], "cards": []}', "bad_bet", "1 to 7"),
        ('{"bets": [1' + "0" * 30 + '], "cards": []}', "bad_bet", "500 chips"),
        ('{"x": ' + "[" * 100_000, "bad_input", "recursion"),
    ],
    ids=lambda value: value[:60],
)
def test_an_unusable_case_gets_an_error_that_names_the_cause(line, code, cause):
    error = answer(line)["error"]
    assert error["code"] == code
    assert cause in error["message"]
