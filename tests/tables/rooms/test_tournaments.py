import pytest

from tests.support.party import Party, keep_time

pytestmark = pytest.mark.django_db


def test_a_tournament_that_no_one_attends_plays_itself_to_the_end(wait):
    party = Party(10).start()
    assert [len(table.holders) for table in party.tables()] == [5, 5]
    for _ in range(8):
        wait(16)
        keep_time()
    view = party.view()
    assert (view["status"], view["ending"], view["rounds_left"]) == ("ended", "last_round", 0)
    assert [table.round for table in party.tables()] == [3, 3]
