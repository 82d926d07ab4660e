from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from ledger.refusals import RefusedError
from tables.blackjack.cards import CARDS, full_shoe
from tables.blackjack.commands import Command
from tables.blackjack.decide import decide
from tables.blackjack.fair import Draws, KeyedDealer
from tables.blackjack.rules import Game, Rules, changed
from tables.blackjack.state import Table

DEALER = KeyedDealer(bytes(32), lambda: "nonce")


def after(table, command):
    return decide(table, command, 0, DEALER).states[-1]


def opened(owner=1, **rules):
    return after(Table("t"), Command("open", game=Game("g", 1, Rules(**rules)), owner=owner))


def stand_through(table, spots=1):
    """The last command's decision."""
    bets = dict.fromkeys(range(1, spots + 1), 100)
    table = after(table, Command("bet", 1, version=table.version, bets=bets))
    play, number = "deal", table.round
    while True:
        decision = decide(table, Command(play, 1, version=table.version), 0, DEALER)
        table = decision.states[-1]
        if table.last_round == number:
            return decision
        play = "pass" if table.stage == "insurance" else "stand"


def test_a_one_deck_shoe_that_runs_out_finishes_the_round_and_is_reshuffled():
    table = replace(opened(decks=1, penetration=90), shoe=(1,) * 6 + (0,) * 46)
    decision = stand_through(table, spots=3)
    ended = decision.states[-1]
    assert ended.phase == "shuffling"
    assert len(ended.face_up) == len(set(ended.face_up)) >= 8
    assert set(CARDS[:6]) < set(ended.face_up)


def test_the_next_shoe_is_the_last_less_its_cards_until_the_cut_card():
    table, dealt = opened(decks=1, penetration=50, shuffle_seconds=0), Counter()
    while True:
        *_, settled, table = (decision := stand_through(table)).states
        dealt.update(settled.face_up)
        if dealt.total() >= 26:
            break
        assert table.shoe == tuple(1 - dealt[card] for card in CARDS)
    assert decision.events[-2].type == "shoe_shuffled"
    assert table.shoe == full_shoe(1)


@settings(
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
@given(st.binary(min_size=32, max_size=32), st.tuples(*[st.integers(0, 2)] * 52))
def test_drawing_a_whole_shoe_gives_exactly_its_cards(seed, shoe):
    draws = Draws(seed, "t", 1, "", shoe, 2)
    drawn = Counter(draws[index] for index in range(sum(shoe)))
    assert tuple(drawn[card] for card in CARDS) == shoe


def test_a_table_that_could_outrun_a_full_shoe_is_refused():
    assert opened(decks=1).phase == "betting"
    with pytest.raises(RefusedError, match="7 spots"):
        opened(owner=None, decks=1)


def test_rules_are_read_as_people_type_them():
    typed = {" Decks ": " 8", "HIT_SOFT_17": "True", "peek": "Ace "}
    assert changed(Rules(), typed) == Rules(decks=8, hit_soft_17=True, peek="ace")
