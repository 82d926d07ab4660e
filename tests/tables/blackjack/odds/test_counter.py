import random

import msgspec
import pytest
from msgspec.structs import replace

from tables.blackjack import events as e
from tables.blackjack.cards import CARDS, full_shoe
from tables.blackjack.commands import Command
from tables.blackjack.decide import decide
from tables.blackjack.evolve import evolve
from tables.blackjack.legality import UNLIMITED, options
from tables.blackjack.odds.coach import Count, counts_in
from tables.blackjack.record import Step
from tables.blackjack.referee import ListedDealer
from tables.blackjack.rules import Rules
from tables.blackjack.state import Table
from tables.coaching.simulation import seeded_dealer

BET = 10_000


class Round:
    def __init__(self, dealer, rules, players=1, shoe=None):
        self.dealer = dealer
        shoe = shoe or full_shoe(rules.decks)
        opening = e.RoundOpened(1, "g", 1, rules, shoe, *dealer.pledge("t", 1), 1, ())
        self.steps = [Step(opening, 0, evolve(Table("t"), opening, 0))]
        for player in range(1, players + 1):
            self.send("bet", player, bets={player: BET})
        for player in range(1, players + 1):
            self.send("deal", player)

    @property
    def table(self):
        return self.steps[-1].table

    def send(self, kind, player=1, now=0, **fields):
        command = Command(kind, player, version=self.table.version, **fields)
        for event, table in zip(*decide(self.table, command, now, self.dealer), strict=True):
            if self.table.stage != "ended":
                self.steps.append(Step(event, now, table))
        return self

    def review(self, player=1):
        return list(counts_in(self.steps, player))


def best(count):
    return max(count.values, key=count.values.get)


def dealt(ranks, players=1, **rules):
    return Round(ListedDealer([rank + "S" for rank in ranks]), Rules(**rules), players)


def test_each_move_has_its_published_value():
    (choice,) = dealt("7T87", hit_soft_17=True).send("stand").review()
    published = {"stand": -0.536220, "hit": -0.499763, "double": -0.999525}
    assert choice.values == pytest.approx(published, abs=1e-6)
    assert msgspec.json.decode(msgspec.json.encode(choice), type=Count) == choice


def test_values_know_nothing_of_the_hole_card_or_of_cards_to_come():
    first, second = (dealt(ranks).send("stand") for ranks in ("T96T", "T965T"))
    assert first.table.spots[0].net != second.table.spots[0].net
    assert first.review() == second.review()


def test_other_players_cards_count_and_their_decisions_do_not():
    def stands(ranks):
        return dealt(ranks, players=2).send("stand", 1).send("stand", 2).review(2)

    (beside_fives,), (beside_tens,) = stands("5TT469"), stands("TTTT69")
    assert (best(beside_fives), best(beside_tens)) == ("stand", "hit")


def test_insurance_is_judged_as_a_bet_of_its_own():
    insurance, stand = dealt("TAT9").send("insure").send("stand").review()
    assert insurance.values == pytest.approx({"pass": 0, "insure": (3 * 94 / 309 - 1) / 2})
    assert best(stand) == "stand"


def test_a_voided_round_is_reviewed_as_far_as_it_was_played():
    choices = dealt("T9682").send("hit").send("void", None, round=1).review()
    assert [best(choice) for choice in choices] == ["hit"]


def test_with_no_hole_card_the_hand_is_valued_with_the_dealers_blackjack_still_to_come():
    insurance, double = dealt("5A6TT", peek="none").send("insure").send("double").review()
    assert insurance.values == pytest.approx({"pass": 0, "insure": (3 * 96 / 309 - 1) / 2})
    _, after_peek = dealt("5A69T").send("pass").send("double").review()
    # A blackjack takes both stakes. Otherwise the double is worth what it is after a peek.
    blackjack = 96 / 309
    expected = (1 - blackjack) * after_peek.values["double"] - 2 * blackjack
    assert (double.values["double"], best(double)) == (pytest.approx(expected), "hit")


def test_a_split_ace_that_pairs_again_is_judged_between_splitting_and_standing():
    played = dealt("A6ATA99", resplit_aces=True, max_hands=3).send("split").send("stand")
    first, second = played.review()
    assert (best(first), best(second)) == ("split", "split")
    assert set(second.values) == {"split", "stand"}
    assert second.values["split"] - second.values["stand"] > 0.7


@pytest.mark.parametrize("left", [1, 2, 4, 7, 9, 12, 20])
def test_any_play_from_a_nearly_empty_shoe_is_reviewed_with_exactly_the_legal_moves(left):
    chance = random.Random(left)
    for seed in range(8):
        kept = chance.sample(CARDS, left)
        peek = chance.choice(["ace", "ace_ten", "none"])
        rules = Rules(decks=1, max_hands=3, surrender=True, peek=peek, resplit_aces=seed < 4)
        shoe = tuple(int(card in kept) for card in CARDS)
        played = Round(seeded_dealer(str(seed)), replace(rules, hit_soft_17=seed % 2 == 0), 2, shoe)
        offered = {1: [], 2: []}
        while played.table.stage != "ended":
            for player in offered:
                if played.table.stage != "ended" and (
                    legal := options(played.table, player, UNLIMITED)[0]
                ):
                    offered[player].append(set(legal))
                    played.send("split" if "split" in legal else chance.choice(legal), player)
        for player, legal in offered.items():
            choices = played.review(player)
            assert [set(choice.values) for choice in choices] == legal
            assert all(abs(value) <= 6 for choice in choices for value in choice.values.values())
