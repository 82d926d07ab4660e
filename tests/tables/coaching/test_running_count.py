"""The count that a table's state gives, against one kept card by card from the ledger."""

import json
import random

import pytest
from msgspec.structs import replace

from ledger import clock, packing, store
from tables import models
from tables.blackjack.hands import Hand
from tables.blackjack.rules import Game, Rules
from tables.blackjack.state import Table
from tables.coaching import reviews
from tables.coaching.running_count import count_at
from tables.reading import stored_rounds
from tables.streams.table import table_stream
from tables.writing import operating
from tests.support.gambler import Gambler


def tag(card):
    return (card[0] in "23456") - (card[0] in "TJQKA")


@pytest.mark.slow
@pytest.mark.django_db
@pytest.mark.sqlite_only
@pytest.mark.parametrize("peek", ["ace_ten", "none"])
def test_the_count_is_that_of_the_cards_shown_since_the_shuffle(peek):
    def set_rules(decks):
        operating.save_game("counted", Rules(decks=decks, peek=peek, shuffle_seconds=0), None, "x")

    set_rules(1)
    gambler, chance = Gambler(game="counted"), random.Random(peek)
    for number in range(1, 25):
        view = gambler.deal(100, 100)["view"]
        while view["phase"] in ("insurance", "playing"):
            if number % 9 == 0:
                operating.void_round(gambler.table, view["round"], None, "x")
                break
            view = gambler.play(chance.choice(view["you"]["legal"]))["view"]
        if number == 14:
            set_rules(2)

    entries = list(store.read(table_stream(gambler.table)))
    seen, shuffles = [], 0
    for entry, step in zip(entries, stored_rounds.steps_of(gambler.table, entries), strict=True):
        if entry.type == "shoe_shuffled":
            seen, shuffles = [], shuffles + 1
        elif entry.type != "table_opened":
            seen += [card] if (card := json.loads(entry.payload).get("card")) else []
            left = 52 * step.table.game.rules.decks - len(seen)
            assert count_at(step.table) == (sum(map(tag, seen)), left)
    assert shuffles > 4


@pytest.mark.django_db
def test_a_packed_round_at_a_shared_table_counts_everyones_cards(stack, pack_size):
    operating.open_table("counted", "classic", None, "x")
    ann, bob = Gambler("counted"), Gambler("counted")
    for cards in ("2S 3S TH 4S 5S 9C", "6S KS TH 6D 2D 7C"):
        stack(cards)
        ann.bet(100)
        bob.bet(100, first_spot=2)
        for kind in ("deal", "stand"):
            ann.play(kind)
            bob.play(kind)
    pack_size(7)
    assert packing.pack_up_to(clock.now()).packs > 3
    ended = models.Round.objects.filter(table="counted").order_by("number")
    made = [reviews.review(each, bob.id)[0].choice for each in ended]
    assert [choice.running_count for choice in made] == [3, 4]


def test_the_discards_are_unseen_again_when_the_shoe_runs_out_in_a_round():
    three_cards = (0, 1, 1, 1) + (0,) * 48
    table = Table("t", game=Game("g", 1, Rules(decks=1)), shoe=three_cards)
    assert count_at(table) == (-3, 3)
    dealer = Hand().taking("2S").taking("3S").taking("4S").taking("5H")
    assert count_at(replace(table, dealer=dealer, cards_drawn=4)) == (4, 48)
