"""What a room's second engine mended, its own minimum bet, and what pauses and limits count."""

import re

import pytest
from django.core.management import call_command
from msgspec.structs import replace

from tables import models
from tables.rooms import hosting, refusals, state, tasks
from tables.rooms.views import room_view
from tables.writing import operating
from tables.writing.players import enrol
from tests.support.party import Party, keep_time, refusal_of
from tests.support.statements import statements

FIRST_WINS = "TS TH 9D TD 7C 9C"


@pytest.fixture(params=[1, 2])
def engine(request, monkeypatch):
    """Rooms are made under this engine. The first keeps its faults, so that its rooms audit."""
    monkeypatch.setattr(hosting, "ROOM_ENGINE", request.param)
    return request.param


def column(party, name):
    return [party.standing(player)[name] for player in party.players]


def test_a_fresh_stack_never_lowers_a_stack_that_won_meanwhile(stack, engine):
    party = Party(rounds=None).start()
    ann, bob = party.players
    stack(FIRST_WINS)
    party.play_round({ann: 500, bob: 1000})
    stack("TS TH 9D 7D TC 9C")
    party.deal({ann: 500, bob: 5000})
    hosting.restack(party.id, ann, bob)
    party.play(ann, "stand")
    party.play(bob, "stand")
    row = party.standing(bob)
    assert (row["chips"], row["fresh_stacks"]) == {1: (10_000, 1), 2: (14_000, 0)}[engine]


@pytest.mark.sqlite_only
@pytest.mark.parametrize("dealer", ["9D", "AD"])
@pytest.mark.parametrize("leaver", [0, 1])
def test_no_one_waits_for_a_member_who_left_with_cards(stack, engine, leaver, dealer):
    party = Party(rounds=None).start()
    stack(f"TS TH {dealer} TD 7C 9C")
    party.deal(dict.fromkeys(party.players, 500))
    hosting.leave(party.id, party.players.pop(leaver))
    [stayer] = party.players
    if dealer == "AD":
        party.play(stayer, "pass")
    if (turn := party.table_of(stayer).turn) and turn[0].player == stayer:
        party.play(stayer, "stand")
    assert party.table_of(stayer).last_round == {1: 0, 2: 1}[engine]


@pytest.mark.sqlite_only
def test_those_who_never_bet_or_left_come_last(stack, elapse, engine):
    party = Party(4, rounds=1).start()
    loser, broke, _idle, leaver = party.players
    hosting.leave(party.id, leaver)
    stack("TS TH TC TD 7S 7H 7C 9C")
    party.deal({loser: 5000, broke: 10_000})
    elapse(16)
    party.play(loser, "stand")
    party.play(broke, "stand")
    keep_time()
    assert column(party, "chips") == [5000, 0, 9900, 0]
    assert column(party, "place") == {1: [2, 3, 1, 3], 2: [1, 2, 3, 4]}[engine]
    played = {1: [None] * 4, 2: [1, 1, 0, 0]}[engine]
    assert column(party, "rounds_played") == played
    rows = models.Member.objects.order_by("player")
    assert [row.rounds_played for row in rows] == played


def test_rounds_played_outlast_leaving_and_coming_back(stack):
    party = Party(rounds=None).start()
    ann, bob = party.players
    stack(FIRST_WINS)
    party.deal({ann: 500, bob: 500})
    hosting.leave(party.id, bob)
    party.play(ann, "stand")
    hosting.join(party.id, bob, party.view()["invite"])
    stack(FIRST_WINS)
    party.play_round({ann: 500, bob: 500})
    assert column(party, "rounds_played") == [2, 2]


def test_a_removed_member_who_is_invited_back_has_lost_their_stack(stack, engine):
    party = Party(rounds=None).start()
    ann, bob = party.players
    stack("TS TH 9D 7D TC 9C")
    party.play_round({ann: 500, bob: 5000})
    hosting.remove(party.id, ann, bob)
    hosting.renew(party.id, ann)
    hosting.join(party.id, bob, party.view()["invite"])
    row = party.standing(bob)
    assert (row["chips"], row["fresh_stacks"]) == {1: (15_000, 0), 2: (10_000, 1)}[engine]


@pytest.mark.parametrize("started", [True, False])
def test_a_pause_of_the_casino_is_not_idleness(elapse, started):
    party = Party(rounds=None).start() if started else Party()
    allowed = 3600 if started else 24 * 3600
    operating.set_casino_paused(True, None, "test")
    elapse(2 * allowed)
    operating.set_casino_paused(False, None, "test")
    elapse(allowed - 60)
    hosting.advance(party.id)
    assert party.view()["ending"] is None
    elapse(120)
    assert party.view()["ending"] == "idle"


@pytest.mark.parametrize("by", ["host", "casino"])
def test_a_paused_tournament_is_not_polled(wait, by):
    party = Party().start()
    if by == "host":
        hosting.pause(party.id, party.host)
    else:
        operating.set_casino_paused(True, None, "test")
    assert tasks.stopped_rooms() == []
    wait(20 if by == "host" else 7200)
    with statements() as texts:
        tasks.patrol_rooms()
    assert texts
    assert not [text for text in texts if re.search(r"\bstate\b", text)]


def test_a_tournament_whose_last_cards_are_played_in_a_pause_ends(stack):
    party = Party(rounds=1).start()
    stack(FIRST_WINS)
    party.deal(dict.fromkeys(party.players, 500))
    hosting.pause(party.id, party.host)
    for player in party.players:
        party.play(player, "stand")
    keep_time()
    assert party.view()["ending"] == "last_round"


def test_the_sweeps_limit_starves_no_room(stack, monkeypatch):
    parties = [Party(1, rounds=1).start() for _ in range(2)]
    for party in parties:
        stack("TS 9D TD 9C")
        party.play_round({party.host: 500})
    monkeypatch.setattr(tasks, "SWEEP_LIMIT", 1)
    assert {tasks.stopped_rooms()[0] for _ in range(64)} == {party.id for party in parties}


def test_limits_count_a_rooms_maker_and_not_whoever_was_handed_it():
    ann, bob = enrol().pk, enrol().pk
    for _ in range(state.MOST_OPEN_ROOMS):
        room = hosting.create(ann, "classic", 10_000, 3)
        hosting.join(room, bob, room_view(room, ann)["invite"])
        hosting.hand_over(room, ann, bob)
    assert refusal_of(hosting.create, ann, "classic", 10_000, 3) is refusals.TOO_MANY_ROOMS
    assert hosting.create(bob, "classic", 10_000, 3)


def test_a_rooms_minimum_outlasts_new_rules_and_a_rematch_and_audits_clean():
    ann = enrol().pk
    room = hosting.create(ann, "classic", 10_000, None, 500)
    hosting.start(room, ann)
    rules = operating.game_named("classic").current.rules
    operating.save_game("classic", replace(rules, decks=8), None, "test")
    rules = models.Table.objects.get(book=room).current.game.rules
    assert (rules.decks, rules.min_bet) == (8, 500)
    hosting.close(room, ann)
    assert room_view(hosting.rematch(room, ann), ann)["min_bet"] == 500
    call_command("audit")


@pytest.mark.parametrize(
    ("chips", "min_bet"), [(900, 50), (900, 150), (900, 1000), (10**6, 60_000)]
)
def test_a_minimum_must_fit_the_game_and_the_stack(chips, min_bet):
    refusal = refusal_of(hosting.create, enrol().pk, "classic", chips, 3, min_bet)
    assert "whole number of chips from 1 to" in refusal.message
