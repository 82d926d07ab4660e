"""A whole site behind PgBouncer in transaction mode, with no setting to say so."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest

from tests.support.live import StackedSite, has_event, hear
from tests.support.rollbacks import standby_promoted
from tests.support.services import PgBouncer, PostgreSQL, until

SESSION = """
from django.db import connection
from tables.reading import snapshots
snapshots.read_snapshots(["classic"])
with connection.cursor() as cursor:
    cursor.execute(
        "SELECT count(*) > 0, current_setting('tcp_keepalives_idle') = '5',"
        " current_setting('jit') = 'off' FROM pg_prepared_statements"
    )
    print(*cursor.fetchone())
"""
# Between two reads of one cursor, another client takes the server's session that was last used.
ITERATE = """
import os, psycopg
from ledger.models import Event
rows = Event.objects.iterator(chunk_size=1)
next(rows)
with psycopg.connect(os.environ["DATABASE_URL"]) as other:
    other.execute("SELECT 1")
    print(len(list(rows)) > 1)
"""


@pytest.fixture(scope="module")
def servers():
    with ExitStack() as cleanup:
        postgresql = PostgreSQL()
        cleanup.callback(postgresql.remove)
        postgresql.new_database("casino")
        pooler = PgBouncer(postgresql)
        cleanup.callback(pooler.remove)
        yield postgresql, pooler


@pytest.fixture(scope="module")
def pooled(servers, tmp_path_factory):
    site = StackedSite(tmp_path_factory.mktemp("pooled"), DATABASE_URL=servers[1].url("casino"))
    try:
        site.run("migrate")
        site.serve()
        yield site
    finally:
        site.stop()


def test_players_play_and_clocks_run(pooled):
    pooled.run("game", "quick", "private_turn_seconds=1")
    players = [pooled.client().sit("quick") for _ in range(4)]

    def play(player):
        for chips in range(1, 11):
            assert "error" not in player.send("bet", bets={"1": chips * 100})
        hear(socket := sockets.enter_context(player.socket()))
        assert "error" not in player.send("deal")
        return socket

    with ExitStack() as sockets:
        with pooled.clock_stopped(), ThreadPoolExecutor() as threads:
            dealt = list(threads.map(play, players))
            pooled.skip(1)
        for socket in dealt:
            hear(socket, has_event("round_settled"))
    assert "ERROR" not in pooled.log


def test_the_ledger_is_signed_exported_rebuilt_and_audited(pooled, servers):
    postgresql, _ = servers
    pooled.run("populate", "--rounds", 20)
    pooled.run("checkpoint")
    export = pooled.run("export")
    assert json.loads(export.splitlines()[-1])["events"] > 100
    postgresql.query("DELETE FROM tables_round", "casino")
    assert "missing rows to tables_round" in pooled.run("rebuild")
    pooled.run("audit")


def test_a_long_read_outlives_a_change_of_session(pooled):
    assert pooled.python(ITERATE) == "True\n"


def test_only_a_direct_connection_prepares_statements_and_changes_its_session(pooled, servers):
    postgresql, pooler = servers
    assert pooled.python(SESSION) == "False False False\n"
    direct = StackedSite(pooled.folder, DATABASE_URL=postgresql.url("casino"))
    assert direct.python(SESSION) == "True True True\n"
    with psycopg.connect(pooler.url("casino")) as other:
        assert other.execute("SHOW lock_timeout").fetchall() == [("0",)]


def test_a_promoted_standby_is_noticed_through_the_pooler(pooled, servers):
    player = pooled.client().sit()
    table = player.send("bet", bets={"1": 1000})["view"]["table"]
    with standby_promoted(servers[0]):
        assert "error" not in player.send("deal")
    until(lambda: "The database went back" in pooled.log)
    assert until(lambda: player.look(table).get("round")) == 2
    assert player.view["you"]["balance"] == 100_000
