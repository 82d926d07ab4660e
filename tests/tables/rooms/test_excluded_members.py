"""A tournament between a member's break or suspension, and their room letting them go."""

import pytest
from django.core.management import call_command

from casino.accounts.access import closing
from ledger import clock, sql, store
from ledger.models import Player
from tables.blackjack.commands import Command
from tables.rooms import hosting, tasks
from tables.rooms.tasks import stopped_rooms
from tables.streams.table import TableStream, table_stream
from tables.writing import protection
from tables.writing.tasks import due_tables
from tests.support.party import Party, refusal_of

pytestmark = pytest.mark.postgresql_too


def take_break(player):
    protection.take_break(player, clock.DAY)


def suspend(player):
    protection.set_suspended(player, True, None, "Asked")


def close_account(player):
    closing.close_regardless(Player.objects.get(pk=player), player)


@pytest.fixture(params=[take_break, suspend, close_account])
def exclude(request):
    return request.param


def events_since(table):
    entries = store.read(table_stream(table.id), table.version + 1)
    return [TableStream.codec.decode(entry.type, entry.payload) for entry in entries]


def staked_since(table):
    return [event.player for event in events_since(table) if event.type == "bet_placed"]


def test_the_clock_stakes_nothing_for_them_and_deals_once_the_room_has_looked(wait, exclude):
    party = Party(3).start()
    ann, bob, cat = party.players
    [table] = party.tables()
    exclude(bob)
    for _ in range(3):
        wait(16)
    assert staked_since(table) == []
    tasks.patrol_rooms()
    wait(0)
    assert staked_since(table) == [ann, cat]
    assert party.view()["rounds_left"] == 2
    call_command("audit")


def test_a_patrol_leaves_no_new_statement_in_the_workers_memory(wait):
    Party(3).start()
    tasks.patrol_rooms()
    kept = sql._look_up_query.cache_info().currsize
    wait(2, sweep=False)
    tasks.patrol_rooms()
    assert sql._look_up_query.cache_info().currsize == kept


def test_another_members_late_command_stakes_nothing_for_them(wait, exclude):
    party = Party(3).start()
    ann, bob, _ = party.players
    [table] = party.tables()
    exclude(bob)
    wait(16, sweep=False)
    party.deal({ann: 500})
    assert refusal_of(party.play, bob, "bet", {2: 500}).code == "excluded"
    assert staked_since(table) == [ann]
    call_command("audit")


def test_the_sweep_sends_for_the_room_without_waiting_for_a_patrol(wait):
    party = Party(3).start()
    ann, bob, cat = party.players
    [table] = party.tables()
    suspend(bob)
    assert stopped_rooms() == []
    wait(16)
    tasks.advance_rooms(stopped_rooms())
    wait(0)
    assert staked_since(table) == [ann, cat]
    assert stopped_rooms() == []


@pytest.mark.parametrize("size", [1, 3])
def test_if_everyone_is_excluded_nothing_is_dealt_and_the_tournament_ends(wait, size):
    party = Party(size).start()
    [table] = party.tables()
    for player in party.players:
        take_break(player)
    wait(16)
    assert events_since(table) == []
    tasks.patrol_rooms()
    assert (party.view()["status"], party.view()["ending"]) == ("ended", "empty")
    assert due_tables(clock.now() + clock.DAY) == []
    call_command("audit")


def test_those_who_are_ready_are_dealt_once_the_room_has_looked():
    party = Party(3).start()
    ann, bob, cat = party.players
    [table] = party.tables()
    suspend(bob)
    party.deal({ann: 500, cat: 500})
    tasks.patrol_rooms()
    assert "bets_closed" in [event.type for event in events_since(table)]
    assert staked_since(table) == [ann, cat]


def test_a_bet_from_before_the_break_is_dealt_and_holds_no_one_up(wait, stack):
    stack("TS TH TC 9D TD QC 7C 9C")
    party = Party(3).start()
    ann, bob, cat = party.players
    party.play(bob, "bet", {2: 500})
    [table] = party.tables()
    take_break(bob)
    wait(16)
    assert staked_since(table) == [ann, cat]
    assert party.tables()[0].turn[0].player == bob


def test_play_goes_on_if_a_suspension_is_lifted_before_the_room_looks(wait):
    party = Party().start()
    [table] = party.tables()
    suspend(party.host)
    wait(16)
    assert staked_since(table) == []
    protection.set_suspended(party.host, False, None, "A mistake")
    wait(0)
    assert staked_since(table) == party.players


def test_the_table_tells_of_them_exactly_as_of_a_member_who_left(wait, stack):
    stack("TS TH 9D TD 7C 9C")

    def told(party, go):
        [table] = party.tables()
        go(party.players[1])
        wait(16)
        tasks.patrol_rooms()
        wait(0)
        commands = [event.command for event in events_since(table) if event.command]
        assert commands == [Command("unseat", player=party.players[1]), Command("time_out")]
        return [event.type for event in events_since(table)]

    after_a_break = told(Party(3).start(), take_break)
    other = Party(3).start()
    assert after_a_break == told(other, lambda player: hosting.leave(other.id, player))
