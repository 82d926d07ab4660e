"""The game without a hole card, and splitting aces again."""

import random
from collections import Counter
from itertools import product

import pytest
from msgspec.structs import asdict

from ledger.refusals import RefusedError
from tables.blackjack import events as e
from tables.blackjack.commands import Command
from tables.blackjack.decide import decide
from tables.blackjack.legality import UNLIMITED, Funds, bets_objection, largest_bets, options
from tables.blackjack.record import cards_drawn, moves_made, result
from tables.blackjack.referee import Case, ListedDealer, referee
from tables.blackjack.rules import Game, Rules
from tables.blackjack.state import SECOND, Table
from tables.blackjack.view import own_view
from tests.support.generated_play import generated_play, generated_room_play

PLAYER = 1


class Round:
    """Is dealt from listed cards at a private table. `table` stops at the round's end."""

    def __init__(self, cards, spots=1, deal=True, **rules):
        self.dealer, self.now, self.events = ListedDealer(cards.split()), 0, []
        self.table = Table("t")
        self.send("open", game=Game("g", 1, Rules(**rules)), owner=PLAYER)
        self.send("bet", bets=dict.fromkeys(range(1, spots + 1), 1000))
        if deal:
            self.send("deal")

    def send(self, kind, actor=PLAYER, funds=UNLIMITED, **fields):
        """Returns the types of the events."""
        command = Command(kind, actor, **{"version": self.table.version} | fields)
        start = len(self.events)
        decision = decide(self.table, command, self.now, self.dealer, funds)
        for event, self.table in zip(*decision, strict=True):
            self.events.append(event)
            if isinstance(event, e.RoundSettled | e.RoundVoided):
                break
        return [event.type for event in self.events[start:]]

    def refusal(self, kind, **fields):
        with pytest.raises(RefusedError) as refused:
            self.send(kind, **fields)
        return refused.value.refusal.code

    def legal(self, funds=UNLIMITED):
        return options(self.table, PLAYER, funds)[0]

    def time_out(self):
        self.now = self.table.deadline
        return self.send("time_out", None)

    @property
    def hands(self):
        return [" ".join(hand.cards) for spot in self.table.spots for hand in spot.hands]


def test_without_a_hole_card_the_first_turn_has_a_whole_clock_after_insurance():
    round = Round("TS AH 9D KC", peek="none")
    assert (round.table.face_down, round.table.cards_drawn) == (False, 3)
    offered = round.table.version
    assert round.time_out() == ["insurance_passed", "play_started"]
    assert round.table.deadline == round.now + 300 * SECOND
    assert round.refusal("stand", version=offered) == "stale"
    assert round.time_out() == ["hand_stood", "dealer_drew", "hand_settled", "round_settled"]


def test_a_void_without_a_hole_card_draws_nothing_and_refunds_the_insurance_too():
    round = Round("TS AH 9D", peek="none")
    round.send("insure")
    assert round.send("void", None, round=1) == ["stakes_refunded", "round_voided"]
    assert round.events[-2].amount == 1500
    assert cards_drawn(round.events) == ["TS", "AH", "9D"]


def aces(cards, **rules):
    round = Round(f"AS 9H AD 8C {cards}", **{"resplit_aces": True, "max_hands": 4} | rules)
    round.send("split")
    return round


def test_a_second_pair_of_aces_may_only_stand_or_split():
    round = aces("AH 5C", surrender=True)
    assert round.legal() == ["stand", "split"]
    assert {round.refusal(move) for move in ("hit", "double", "surrender")} == {"illegal_move"}


@pytest.mark.parametrize(
    ("funds", "code"),
    [(Funds(999), "insufficient_funds"), (Funds(5000, allowance=999), "limit_reached")],
)
def test_a_player_who_cannot_pay_to_split_again_can_still_stand(funds, code):
    round = aces("AH 5C")
    assert (round.legal(funds), round.refusal("split", funds=funds)) == (["stand"], code)
    assert round.send("stand", funds=funds)[-1] == "round_settled"


def test_the_clock_stands_every_waiting_pair_of_aces():
    assert aces("AH AC").time_out()[:3] == ["hand_stood", "hand_stood", "hole_turned"]


def test_a_waiting_pair_of_aces_loses_its_decision_when_the_spot_fills_up():
    round = aces("AH AC 5C 6C", max_hands=3)
    assert round.send("split")[-1] == "round_settled"
    assert round.hands == ["AS 5C", "AH 6C", "AD AC"]


def test_a_pair_of_aces_that_stood_is_not_asked_again():
    round = aces("AH AC 5C 6C")
    round.send("stand")
    assert round.send("split")[-1] == "round_settled"
    assert round.hands == ["AS AH", "AD 5C", "AC 6C"]


def test_random_rounds_rich_in_aces_keep_to_the_rules():
    chance, met = random.Random(21), Counter()
    for _ in range(600):
        cards = [chance.choice("AAAAAAT869") + "S" for _ in range(250)]
        rules = Rules(
            peek=chance.choice(["none", "none", "ace", "ace_ten"]),
            resplit_aces=chance.random() < 0.8,
            max_hands=chance.randint(2, 4),
            surrender=True,
        )
        round = Round(" ".join(cards), spots := chance.randint(1, 3), **asdict(rules))
        while round.table.stage != "ended":
            legal = round.legal()
            if turn := round.table.turn:
                hands, index = turn[0].hands, turn[1]
                assert len(round.table.dealer.cards) == 1
                assert round.table.face_down == (rules.peek != "none")
                if len(hands) > 1 and hands[index].cards[0] == "AS":
                    assert (rules.resplit_aces, hands[index].cards) == (True, ("AS", "AS"))
                    assert legal == ["stand", "split"]
                    met["asked again"] += 1
            round.send(
                "split" if "split" in legal and chance.random() < 0.7 else chance.choice(legal)
            )
        table = round.table
        stood = {(each.spot, each.hand) for each in round.events if type(each) is e.HandStood}
        for spot in table.spots:
            assert len(spot.hands) <= rules.max_hands
            if len(spot.hands) > 1 and spot.hands[0].cards[0] == "AS":
                assert {len(hand.cards) for hand in spot.hands} == {2}
                if rules.resplit_aces and len(spot.hands) < rules.max_hands:
                    pairs = [n for n, hand in enumerate(spot.hands) if hand.cards[1] == "AS"]
                    assert stood >= {(spot.number, n) for n in pairs}
            if table.dealer.blackjack and rules.peek == "none":
                assert {hand.outcome for hand in spot.hands}.isdisjoint({"win", "blackjack"})
                assert spot.insurance_paid == 3 * (spot.insurance or 0)
                met["late blackjack"] += 1
        drawn = cards_drawn(round.events)
        assert drawn == cards[: len(table.face_up)]
        again = referee(Case([1000] * spots, drawn, moves_made(round.events), rules))
        assert again == result(table) | {"cards_used": len(drawn)}
    assert min(met["asked again"], met["late blackjack"]) > 20


@pytest.mark.parametrize(
    ("funds", "rules", "largest", "doubled"),
    [
        (UNLIMITED, {}, {1: 50_000, 2: 50_000, 3: 50_000}, {1: 2000}),
        (UNLIMITED, {"max_bet": 1900, "spots_per_player": 1}, {1: 1900}, {}),
        (Funds(950), {}, {1: 1900, 2: 900, 3: 900}, {}),
        (Funds(5000, allowance=400), {"min_bet": 500}, {1: 1400}, {}),
        (Funds(5000, excluded=True), {}, {}, {}),
    ],
)
def test_the_view_says_which_bets_would_be_accepted(funds, rules, largest, doubled):
    round = Round("", deal=False, **rules)
    you = own_view(round.table, PLAYER, funds, 1000, 0)["you"]
    assert (you["largest_bets"], you["doubled_bets"]) == (largest, doubled)


@pytest.mark.parametrize("play", [generated_play, generated_room_play])
def test_the_largest_bets_are_those_that_each_spot_would_accept(play):
    tables = [step[0] for step in play(10, 60) if step[0] and step[0].stage == "betting"]
    assert len(tables) > 50
    for table, player in product(tables, (1, 2, 3)):
        bets = {spot.number: spot.bet for spot in table.spots if spot.player == player}
        most = table.game.rules.max_bet
        accepted = {
            spot: most
            for spot in range(1, table.spot_count + 1)
            if table.holders.get(spot, player) == player
            and not bets_objection(table, player, bets | {spot: most}, UNLIMITED)
        }
        assert largest_bets(table, player, UNLIMITED) == accepted
