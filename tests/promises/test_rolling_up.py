"""On PostgreSQL, a write to a past day may still be uncommitted when that day is rolled up."""

import psycopg
import pytest

from tests.support import schema
from tests.support.live import StackedSite

REPORT = """
from tables.models import GameRollup
from tables.reading.rollups import BY_GAME
from tables.reading.sums import Sums
from tables.writing.rolling_up import roll_up
roll_up()
print(*Sums(BY_GAME, (), ("rounds",)).read(), GameRollup.objects.exists())
"""


@pytest.fixture
def postgresql():
    server = schema.new_postgresql()  # `casino migrate` would also roll up.
    yield server
    server.remove()


def test_rolling_up_waits_for_a_write_that_is_under_way(tmp_path, postgresql):
    address = postgresql.url("casino")
    site = StackedSite(tmp_path, DATABASE_URL=address)
    with psycopg.connect(address) as writer:
        writer.execute(
            'INSERT INTO tables_total ("table", game, quarter, player_id, game_version, rounds,'
            " dealt, bet, staked, net, spot_squares, bet_squares, net_squares, table_bet_squares,"
            " table_net_squares) VALUES ('a', 'a', 0, 1, 1, 7, 7, 0, 0, 0, 0, 0, 0, 0, 0)"
        )
        assert site.python(REPORT).strip() == "(0,) False"
    assert site.python(REPORT).strip() == "(7,) True"
