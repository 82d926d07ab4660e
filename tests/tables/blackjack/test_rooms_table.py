"""A room's table, one rule at a time."""

import pytest

from ledger.codec import encode
from ledger.refusals import RefusedError
from tables.blackjack import events as e
from tables.blackjack import refusals
from tables.blackjack.commands import Command
from tables.blackjack.decide import decide
from tables.blackjack.legality import UNLIMITED, options
from tables.blackjack.odds.choices import decisions_in
from tables.blackjack.record import Step
from tables.blackjack.referee import ListedDealer
from tables.blackjack.rules import Game, Rules
from tables.blackjack.seating import Member, Seating
from tables.blackjack.state import SECOND, Table
from tables.blackjack.view import table_view
from tables.writing.floor import Directives

GAME = Game("classic", 1, Rules())
# With two spots, each gets 19. The dealer has 20 in the first deal and 18 in the second.
BOTH_LOSE, BOTH_WIN = "TS TH TD 9S 9H TC", "TS TH TD 9S 9H 8C"


class RoomTable:
    """Member 1 has spot 2 and member 2 has spot 4. Every round is dealt the same cards."""

    def __init__(self, rounds, stacks=(1000, 1000), cards=BOTH_LOSE):
        self.table, self.now, self.steps = Table("evening-1"), 0, []
        self.dealer = ListedDealer(cards.split())
        members = tuple(Member(2 * n, n, stack) for n, stack in enumerate(stacks, 1))
        self.order("open", game=GAME, seating=Seating("evening", rounds, members))

    def order(self, kind, **details):
        self.now += SECOND
        events, states = decide(self.table, Command(kind, **details), self.now, self.dealer)
        self.steps += [Step(event, self.now, s) for event, s in zip(events, states, strict=True)]
        self.table = self.steps[-1].table
        return [event.type for event in events]

    def play(self, player, kind, bets=None):
        return self.order(kind, actor=player, version=self.table.version, bets=bets)

    def time_out(self):
        self.now = self.table.deadline
        return self.order("time_out")

    def deal(self, amount=500):
        members = self.table.members_in
        for member in members:
            self.play(member.player, "bet", {member.spot: amount})
        return [self.play(member.player, "deal") for member in members][-1]

    def stacks(self):
        return {member.player: member.stack for member in self.table.seating.members}


def refusal(act, *args, **details):
    with pytest.raises(RefusedError) as caught:
        act(*args, **details)
    return caught.value.refusal


def test_the_view_names_the_room_and_keeps_every_spot_through_the_deal():
    room = RoomTable(5)
    room.deal()
    view = table_view(room.table, {1: "Ann"})
    assert view["seating"] == {"room": "evening", "rounds_left": 5, "waiting": False}
    assert [(each["spot"], each["player"]) for each in view["reserved"]] == [(2, 1), (4, 2)]
    assert (room.table.book, room.table.free_chips(1), room.stacks()[1]) == ("evening", 500, 1000)


def test_only_members_bet_on_their_own_spot_and_within_their_stack():
    room = RoomTable(5)
    assert refusal(room.play, 3, "bet", {1: 100}) is refusals.NO_SEAT
    assert options(room.table, 3, UNLIMITED)[0] == []
    for bets in ({1: 100}, {4: 100}, {2: 100, 3: 100}):
        assert "which is spot 2" in refusal(room.play, 1, "bet", bets).message
    assert refusal(room.play, 1, "bet", {2: 1100}) is refusals.NO_FUNDS
    room.deal(600)
    assert refusal(room.play, 1, "double") is refusals.NO_FUNDS


def test_an_absent_member_is_staked_the_minimum_and_holds_no_one_up():
    room = RoomTable(5, cards="TS TH AD 2S 9H 7C")
    room.play(2, "bet", {4: 500})
    room.time_out()
    assert [(spot.bet, spot.insurance) for spot in room.table.spots] == [(100, 0), (500, None)]
    assert room.play(2, "pass") == ["insurance_passed", "dealer_peeked", "hand_stood"]
    room.play(2, "stand")
    assert room.stacks() == {1: 900, 2: 1500}
    assert [len(list(decisions_in(room.steps, player))) for player in (1, 2)] == [0, 2]


def test_clearing_a_bet_does_not_put_back_a_tournaments_clock():
    room = RoomTable(5)
    deadline = room.table.deadline
    room.play(1, "bet", {2: 100})
    room.play(1, "bet", {})
    assert room.table.deadline == deadline == 16 * SECOND


def test_a_pause_holds_a_tournament_which_then_gives_the_whole_time_again():
    room = RoomTable(5)
    for scope in ("room", "casino"):
        room.order("pause", scope=scope)
    room.order("resume", scope="room")
    assert room.table.deadline is None
    room.now += 3600 * SECOND
    room.order("resume", scope="casino")
    assert room.table.deadline == room.now + 15 * SECOND


def test_a_member_who_cannot_pay_is_out_and_the_table_waits_and_then_deals_without_them():
    room = RoomTable(5, stacks=(150, 1000))
    assert room.time_out()[-2:] == ["round_settled", "wait_started"]
    assert (room.table.phase, room.table.deadline) == ("paused", None)
    assert refusal(room.order, "go_on", round=0).code == "bad_input"
    room.order("go_on", round=1)
    assert refusal(room.play, 1, "bet", {2: 100}) is refusals.OUT
    assert "bets_closed" in room.deal()


def test_the_table_waits_before_the_last_round_and_for_ever_after_it():
    room = RoomTable(3, cards=BOTH_WIN)
    assert room.time_out()[-1] == "round_opened"
    assert room.time_out()[-1] == "wait_started"
    room.order("pause", scope="casino")
    assert room.order("go_on", round=2) == ["wait_ended"]
    assert room.order("resume", scope="casino")[-1] == "round_opened"
    assert room.time_out()[-1] == "wait_started"
    assert room.table.finished
    assert refusal(room.order, "go_on", round=3).code == "bad_input"
    assert room.stacks() == {1: 1300, 2: 1300}


def test_a_voided_round_is_played_again():
    room = RoomTable(1)
    room.deal()
    assert room.order("void", round=1)[-1] == "round_opened"
    assert (room.table.seating.rounds_left, room.stacks()) == (1, {1: 1000, 2: 1000})


@pytest.mark.parametrize(("void", "left"), [(False, 500), (True, 1000)])
def test_orders_about_members_with_cards_wait_for_the_rounds_end(void, left):
    room = RoomTable(None)
    room.deal()
    assert room.order("unseat", player=1) == ["unseat_ordered"]
    assert room.order("restack", player=2, stack=700) == ["restack_ordered"]
    assert refusal(room.order, "restack", player=2, stack=700).code == "bad_input"
    if void:
        room.order("void", round=1)
    else:
        room.play(1, "stand")
        room.play(2, "stand")
    changes = [step.event.amount for step in room.steps if isinstance(step.event, e.StackSet)]
    assert changes == [1000, 1000, -left, 700 - left]
    assert room.table.seating.members == (Member(4, 2, 700, fresh_stacks=1),)


def test_unseating_the_one_who_is_awaited_returns_their_bet_and_deals():
    room = RoomTable(5)
    room.play(1, "bet", {2: 100})
    room.play(2, "bet", {4: 100})
    room.play(2, "deal")
    assert room.order("unseat", player=1)[:3] == ["bets_returned", "member_unseated", "bets_closed"]


def test_a_room_without_an_end_stakes_no_one_keeps_spots_and_seats_latecomers():
    room = RoomTable(None)
    assert room.table.deadline is None
    room.play(1, "bet", {2: 100})
    room.time_out()
    assert [spot.player for spot in room.table.spots] == [1]
    for player in range(3, 8):
        room.order("seat", player=player, stack=1000)
    assert room.table.holders == {1: 3, 2: 1, 3: 4, 4: 2, 5: 5, 6: 6, 7: 7}
    assert refusal(room.order, "seat", player=8, stack=1000) is refusals.TABLE_FULL


def test_a_tournament_takes_no_new_chips_and_keeps_its_rules():
    room, newer = RoomTable(5), Game("classic", 2, Rules(min_bet=500))
    assert refusal(room.order, "seat", player=3, stack=1000).code == "bad_input"
    assert refusal(room.order, "restack", player=1, stack=1000).code == "bad_input"
    assert refusal(room.order, "change_game", game=newer).code == "bad_input"
    for retired in (set(), {"classic"}):
        directives = Directives(True, "", 0, 1, None, None, {"classic": 2}, retired, False)
        assert list(directives.orders(room.table)) == [
            Command("void", round=1),
            Command("pause", scope="casino"),
        ]


@pytest.mark.parametrize(
    ("rounds", "members"),
    [
        (0, [(1, 1, 100)]),
        (5, []),
        (5, [(1, 1, 99)]),
        (5, [(8, 1, 100)]),
        (5, [(1, 1, 100), (1, 2, 100)]),
        (5, [(1, 1, 100), (2, 1, 100)]),
        (None, [(1, 1, -100)]),
    ],
)
def test_a_seating_that_cannot_be_played_is_refused(rounds, members):
    seating = Seating("evening", rounds, tuple(Member(*member) for member in members))
    command = Command("open", game=GAME, seating=seating)
    assert refusal(decide, Table("t"), command, 0, ListedDealer([])).code == "bad_input"


def test_a_house_table_takes_no_rooms_orders_and_its_events_say_nothing_of_rooms():
    dealer = ListedDealer([])
    events, states = decide(Table("t"), Command("open", game=GAME), 0, dealer)
    assert b"seating" not in encode(events)
    assert encode(e.BetPlaced(1, 2, 300, "")) == (
        b'{"player":1,"spot":2,"amount":300,"client_seed":""}'
    )
    for kind in ("seat", "unseat", "restack", "go_on"):
        command = Command(kind, player=1, stack=100, round=1)
        assert refusal(decide, states[-1], command, 0, dealer).code == "bad_input"
