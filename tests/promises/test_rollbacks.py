"""The database goes back in time, and no one tells the site."""

import json
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from websockets.exceptions import ConnectionClosed

from tables.writing.rollbacks import DATABASE_REPLACED
from tests.support import schema
from tests.support.clock_steps import set_clock, steppable_site
from tests.support.live import Client, StackedSite, hear
from tests.support.rollbacks import copy_sqlite, file_put_back, standby_promoted
from tests.support.services import kill_tree, program, until

STANDING_WIN = "TS 9H TD 8C"
VOID_OPEN_ROUNDS = """
from tables.models import Table
from tables.writing import operating
for row in Table.objects.filter(deadline__isnull=False):
    operating.void_round(row.id, row.current.round, None, "test")
"""


def restores(running):
    """The payload of each restore in the ledger."""
    query = "SELECT payload FROM ledger_event WHERE type = 'site_restored' ORDER BY version"
    return [json.loads(payload) for (payload,) in running.query(query)]


def answer(player, kind, **extra):
    def attempt():
        reply = player.send(kind, **extra)
        return reply.get("error", {}).get("code") != "unavailable" and reply

    return until(attempt)


@contextmanager
def round_is_voided_once(running):
    """Gives a player in mid-round, whose round a rollback within it must void."""
    running.site.stack(STANDING_WIN)
    player, before = running.site.client().sit(), len(restores(running))
    player.deal()
    dealt = player.view
    yield player
    for port in running.web:
        player = Client(port, player.token)
        player.view = dealt
        assert "error" in answer(player, "stand")
        assert (player.view["round"], player.view["you"]["balance"]) == (2, 100_000)
    assert player.get(f"rounds/{player.view['last_round']}")["status"] == "voided"
    player.deal()
    assert player.send("stand")["view"]["you"]["balance"] == 101_000
    assert len(restores(running)) == before + 1


@contextmanager
def restored_while_open(running):
    database, backup = running.site.folder / "data/casino.sqlite3", running.site.folder / "copy"
    copy_sqlite(database, backup)
    yield
    copy_sqlite(backup, database)


def test_a_file_copied_back_voids_dealt_rounds_and_those_that_were_in_betting(embedded):
    bettor = embedded.site.client().sit()
    bettor.send("bet", bets={"1": 1000})
    sealed = bettor.view["commitment"]
    with round_is_voided_once(embedded) as player, file_put_back(embedded):
        assert "error" not in player.send("stand")
        assert "error" not in bettor.send("deal")
    assert bettor.get("me")["balance"] == 100_000  # Refunded without a visit to the table.
    assert bettor.look()["commitment"] != sealed
    assert ("database_went_back",) in embedded.query("SELECT kind FROM tables_incident")


def test_one_card_seen_is_enough_and_open_sockets_start_again(embedded):
    embedded.site.stack("2S 9H 3D 8C 4C")
    player = embedded.site.client().sit()
    player.deal()
    with player.socket() as socket:
        with restored_while_open(embedded):
            assert player.send("hit")["view"]["phase"] == "playing"
        with pytest.raises(ConnectionClosed, match="1013"):
            hear(socket, lambda message: False)
    assert (player.look()["round"], player.view["you"]["balance"]) == (2, 100_000)


def test_a_seed_from_the_command_line_counts_and_so_does_a_second_rollback(embedded):
    void = (
        "from tables.writing import operating\n"
        "operating.void_round({table!r}, {round}, None, 'test')"
    )
    with round_is_voided_once(embedded) as player, restored_while_open(embedded):
        before = len(restores(embedded))
        with restored_while_open(embedded):
            embedded.site.python(void.format(**player.view))
        until(lambda: len(restores(embedded)) > before)


def test_casino_restore_voids_with_a_clock_that_is_an_hour_slow(embedded, tmp_path):
    site = embedded.site
    slow = steppable_site(tmp_path, CASINO_DATA_DIR=site.environment["CASINO_DATA_DIR"])
    set_clock(slow, -3600)
    with round_is_voided_once(embedded):
        site.run("backup", tmp_path / "backup")
        site.stop()
        slow.run("restore", "backup")
        embedded.start()


def test_a_new_site_in_an_old_folder_raises_no_alarm(embedded, tmp_path):
    schema.copy_into(site := StackedSite(tmp_path))
    unwanted = shutil.ignore_patterns("casino.sqlite3*")
    old = embedded.site.folder / "data"
    shutil.copytree(old, tmp_path / "data", ignore=unwanted, dirs_exist_ok=True)
    assert "site_restored" not in site.python(
        "from django.core.management import call_command as run\n"
        "run('migrate', verbosity=0); run('export')"
    )


def test_a_lost_withdrawal_is_noticed_and_a_revoked_key_stays_revoked(embedded):
    site, before = embedded.site, len(restores(embedded))
    kept, leaked = (
        Client(site.port, site.run("key", name, "--scopes", "players,transfers").strip(), "Bearer")
        for name in ("kept", "leaked")
    )
    kept.call("PUT", "operator/players/ann", {})
    kept.call("POST", "operator/players/ann/transfers", {"id": "in", "amount": 50_000})
    with file_put_back(embedded):
        kept.call("POST", "operator/players/ann/transfers", {"id": "out", "amount": -50_000})
    assert len(restores(embedded)) == before + 1
    with file_put_back(embedded):
        lost = kept.call("PUT", "operator/players/bob", {}).json()["id"]
        site.python(
            "from casino.integration import keys\n"
            f"keys.revoke(keys.find({leaked.token!r}), None, 'test', sign_out=True)"
        )
    assert leaked.call("GET", "operator/players/ann").status_code == 401
    assert kept.call("PUT", "operator/players/carol", {}).json()["id"] > lost


def test_kills_and_restarts_raise_no_alarm(full):
    full.site.stack(STANDING_WIN)
    player, before = full.site.client().sit(), restores(full)
    player.deal()
    for halt in (full.postgresql.stop, full.postgresql.kill):
        halt()
        full.postgresql.start()
    kill_tree(full.web[player.port])
    full.web[player.port] = full.site.serve()
    assert answer(player, "stand")["view"]["you"]["balance"] == 101_000
    assert restores(full) == before


def test_a_promoted_standby_is_noticed_by_the_running_site(full):
    with round_is_voided_once(full) as player, standby_promoted(full.postgresql):
        assert "error" not in player.send("stand")


@pytest.mark.parametrize("rollback", ["pg_restore", "standby"])
def test_a_seed_that_another_machine_published_counts(full, tmp_path, rollback):
    server, url = full.postgresql, full.site.environment["DATABASE_URL"]
    # If an earlier test's clock ran out after the dump, this site would lose an event of its own.
    full.site.python(VOID_OPEN_ROUNDS)
    assert not full.query("SELECT id FROM tables_table WHERE deadline IS NOT NULL")
    key = (full.site.folder / "data/dealing.key").read_text()
    elsewhere = StackedSite(tmp_path, DATABASE_URL=url, CASINO_DEALING_KEY=key)

    @contextmanager
    def restored_in_place():
        dump = tmp_path / "casino.dump"
        subprocess.run([program("pg_dump", "postgresql"), "-Fc", "-f", dump, url], check=True)
        yield
        restore = [program("pg_restore", "postgresql"), "--clean", "--single-transaction"]
        # It can lose a deadlock with the running site.
        until(lambda: subprocess.run([*restore, "-d", url, dump], check=False).returncode == 0)

    going_back = standby_promoted(server) if rollback == "standby" else restored_in_place()
    with round_is_voided_once(full) as player, going_back:
        order = f"operating.void_round({player.view['table']!r}, 1, None, 'test')"
        elsewhere.python(f"from tables.writing import operating; {order}")
    assert restores(full)[-1]["reason"] == DATABASE_REPLACED


def test_a_cold_copy_of_postgresql_is_noticed_although_its_identity_is_the_same(full):
    server = full.postgresql
    copy = server.folder.with_name(f"{server.folder.name}-copy")
    with round_is_voided_once(full) as player:
        server.stop()
        subprocess.run(["cp", "-a", server.folder, copy], check=True)
        server.start()
        assert "error" not in answer(player, "stand")
        server.remove()
        copy.rename(server.folder)
        server.start()
