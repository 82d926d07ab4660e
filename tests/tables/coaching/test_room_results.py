import pytest

from tables.coaching import room_results
from tables.coaching.report import Score
from tables.coaching.room_results import Win
from tests.support.room_table import STACK, RoomTable

pytestmark = pytest.mark.django_db


def results(table):
    return room_results.results_of(table.room, [table.id])


def test_chips_follow_the_rounds_and_a_fresh_stack(stack):
    table = RoomTable()
    table.play_round(stack, 1000)
    best = table.play_round(stack, 3000)
    table.order("restack", player=table.bob.id, stack=STACK)
    table.play_round(stack, 3000)
    found = results(table)
    assert found.chips == {
        table.ann.id: {0: STACK, 1: STACK + 1000, 2: STACK + 4000, 3: STACK + 7000},
        table.bob.id: {0: STACK, 1: STACK - 1000, 2: STACK - 4000, 3: STACK - 3000},
    }
    assert found.biggest_wins == {table.ann.id: Win(3000, best)}
    assert not found.is_partial


def test_only_recent_rounds_are_read_but_the_biggest_win_is_of_them_all(stack, monkeypatch):
    monkeypatch.setattr(room_results, "RECENT_ROUNDS", 2)
    table = RoomTable()
    best, *_ = (table.play_round(stack, cents) for cents in (5000, 1000, 1000))
    found = results(table)
    assert found.chips[table.ann.id] == {1: STACK + 5000, 2: STACK + 6000, 3: STACK + 7000}
    assert found.biggest_wins[table.ann.id] == Win(5000, best)
    assert found.is_partial


def test_results_are_kept_until_a_table_moves(stack, django_assert_num_queries):
    table = RoomTable()
    table.play_round(stack)
    first = results(table)
    with django_assert_num_queries(1):
        assert results(table) == first
    table.play_round(stack)
    assert results(table).scores[table.ann.id] == Score(2, 2)


def test_a_mistake_counts_and_a_move_by_the_clock_does_not(stack, wait):
    table = RoomTable()
    stack("5S 5H 9D 4D 4C 9C")
    table.deal()
    table.ann.play("stand")
    wait(60)
    assert results(table).scores == {table.ann.id: Score(0, 1)}


def test_hitting_is_no_mistake_for_a_player_who_cannot_pay_to_double(stack):
    table = RoomTable()
    table.order("restack", player=table.ann.id, stack=1500)
    stack("6S 6H 6D 5D 5C TC 9S 9H TH")
    table.deal()
    for member in table.members:
        member.play("hit")
        member.play("stand")
    assert results(table).scores == {table.ann.id: Score(2, 2), table.bob.id: Score(1, 2)}
