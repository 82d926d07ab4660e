import random

import pytest

from casino.proof.randomness import CardCounts, chi_squared_tail, report_on
from casino.proof.runs import last_finished_audit
from tables import models
from tables.blackjack.cards import CARDS, POINTS, full_shoe, shoe_less
from tables.blackjack.fair import Draws
from tables.reading import stored_rounds

pytestmark = pytest.mark.sqlite_only


def report(seed, cards, dislikes=None):
    """Deals one deck until it is nearly empty, and stops each round by what it has drawn.

    A biased dealer sometimes draws again when it `dislikes(card, previous)`.
    """
    chance, counts, left = random.Random(seed), CardCounts(), []
    while cards > 0:
        if len(left) < 15:
            left = list(CARDS)
        shoe, drawn = tuple(int(card in left) for card in CARDS), []
        while sum(POINTS[card] for card in drawn) < 27 and len(drawn) < 12:
            card = chance.choice(left)
            if dislikes and dislikes(card, drawn[-1] if drawn else "--") and chance.random() < 0.3:
                card = chance.choice(left)
            left.remove(card)
            drawn.append(card)
        counts.count_round(shoe, drawn)
        cards -= len(drawn)
    return report_on(counts)


@pytest.mark.slow
def test_honest_p_values_are_about_uniform():
    reports = [report(seed, 5000) for seed in range(60)]
    assert not any(each.suspect for each in reports)
    for tests in zip(*(each.tests for each in reports), strict=True):
        values = sorted(test.p_value for test in tests)
        # Kolmogorov and Smirnov's distance, against its critical value at 1%.
        distance = max(abs(value - (place + 0.5) / 60) for place, value in enumerate(values))
        assert distance < 1.63 / 60**0.5, tests[0].name


def test_the_real_draws_pass():
    counts, shoe = CardCounts(), full_shoe(6)
    for number in range(3000):
        shoe = shoe if sum(shoe) > 80 else full_shoe(6)
        draws = Draws(number.to_bytes(32), "salon", number, "", shoe, 6)
        cards = [draws[index] for index in range(6)]
        counts.count_round(shoe, cards)
        shoe = shoe_less(shoe, cards)
    assert report_on(counts).conclusion == "The cards are as chance would deal them."


@pytest.mark.parametrize(
    ("dislikes", "found", "passed"),
    [
        (lambda card, previous: card[0] == "A", "ranks", "suits"),
        (lambda card, previous: card[1] == "H", "suits", "ranks"),
        (lambda card, previous: card[0] == previous[0], "successive ranks", "ranks"),
        (lambda card, previous: card[1] == previous[1], "successive suits", "suits"),
    ],
)
def test_each_kind_of_biased_dealer_is_found(dislikes, found, passed):
    suspect = report(1, 40_000, dislikes).suspect
    assert found in suspect
    assert passed not in suspect


def test_each_chance_is_that_of_the_cards_then_left():
    counts = CardCounts()
    shoe = tuple(int(card in ("AS", "AH", "KS", "2D")) for card in CARDS)
    counts.count_round(shoe, ["AS", "KS", None, "2D"])
    result = report_on(counts)
    expected = {each.name: each.expected for each in result.frequencies}
    assert (expected["A"], expected["hearts"]) == pytest.approx((2 / 4 + 1 / 3, 1 / 4 + 1 / 3))
    assert (result.cards, result.conclusion) == (2, "Too few cards have been dealt to tell.")


@pytest.mark.parametrize(
    ("statistic", "degrees", "tail"),
    [(7.815, 3, 0.05), (21.026, 12, 0.05), (32.909, 12, 0.001), (149.449, 100, 0.001), (1e9, 3, 0)],
)
def test_the_tail_matches_the_printed_tables(statistic, degrees, tail):
    assert chi_squared_tail(statistic, degrees) == pytest.approx(tail, rel=0.001)


def test_audit_and_verify_report_on_every_card_and_the_run_keeps_it(played, both, casino):
    cards = [
        card for row in models.Round.objects.all() for card in stored_rounds.record_of(row)["cards"]
    ]
    for ran in both("--randomness"):
        assert ran.out.startswith(f"Randomness of {len(cards)} cards")
        assert ran.out.splitlines()[-1].startswith("OK")
    assert "Randomness" not in casino("audit").out
    drawn = {each.name: each.drawn for each in last_finished_audit().randomness.frequencies}
    assert drawn["spades"] == sum(card[1] == "S" for card in cards)


def test_a_biased_dealer_is_found_from_the_ledger(played, casino, stack):
    for _ in range(20):
        left = [card for card, held in zip(CARDS, played.view["shoe"], strict=True) if held]
        stack(" ".join(reversed(left)))
        played.play_round(100)
    assert "Chance does not explain these" in casino("audit", "--randomness").out
    assert "suits" in last_finished_audit().randomness.suspect
