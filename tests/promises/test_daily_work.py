"""A site does its overdue daily work, and its backups can be tried out and put back."""

import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest

from tests.promises.test_rollbacks import restores
from tests.support.live import StackedSite
from tests.support.services import PgBouncer, PostgreSQL, kill_tree, until
from tests.support.stacks import stack

# This is what beat sends each minute. The site's own beat has not yet had its first turn.
TICK = """
import threading
from casino.celery import app
app.tasks[app.conf.beat_schedule["daily jobs"]["task"]]()
[thread.join() for thread in threading.enumerate() if thread.name == "long job"]
"""
SUSPEND = "from tables.writing import protection; protection.set_suspended({}, True, None, 'Why')"


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with stack(tmp_path_factory.mktemp("live"), full=True, make_site=StackedSite) as running:
        # The site's role is no superuser, and has a password that a shell would trip on.
        server = running.postgresql
        server.query("CREATE ROLE owner LOGIN PASSWORD 'a b$c'")
        rules = server.folder / "pg_hba.conf"
        rules.write_text(f"host all owner 127.0.0.1/32 scram-sha-256\n{rules.read_text()}")
        server.query("SELECT pg_reload_conf()")
        running.start(workers=0)
        yield running


def beside(live, name, folder):
    """A site with the live site's data folder, and a new database."""
    live.postgresql.query(f"CREATE DATABASE {name} OWNER owner")
    url = live.postgresql.url(name).replace("postgres@", "owner:a%20b$c@")
    data = live.site.environment["CASINO_DATA_DIR"]
    return StackedSite(folder, DATABASE_URL=url, CASINO_DATA_DIR=data)


def suspended(live, database):
    query = "SELECT stream FROM ledger_event WHERE type = 'suspension_changed'"
    return {int(row[0].split(":")[1]) for row in live.postgresql.query(query, database)}


def test_overdue_jobs_run_once_after_a_kill_and_among_several_workers(live, tmp_path):
    site, folder = live.site, tmp_path / "backups"
    (stalling := tmp_path / "pg_dump").write_text(f"#!/bin/sh\ntouch {tmp_path}/begun; sleep 600")
    stalling.chmod(0o700)
    worker = StackedSite(tmp_path)
    worker.environment = site.environment | {"CASINO_BACKUP_DIR": str(folder)}
    worker.environment["PATH"] = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    killed = worker.spawn("shell", "-c", TICK)
    until(lambda: (tmp_path / "begun").exists() or killed.poll() is not None)
    kill_tree(killed)
    assert [path.suffix for path in folder.iterdir()] == [".partial"]

    stalling.unlink()
    live.query("UPDATE casino_lastrun SET held_until = 0")  # Time passes.
    assert [each.wait() for each in [worker.spawn("shell", "-c", TICK) for _ in "ab"]] == [0, 0]
    assert [path.suffix for path in folder.iterdir()] == [".dump"]
    assert live.query("SELECT origin, result FROM proof_auditrun") == [("nightly", "passed")]
    done = live.query("SELECT job FROM casino_lastrun WHERE finished_at > 0 ORDER BY job")
    assert done == [("audit",), ("backup",), ("checkpoint",), ("tidying",)]


def test_a_trial_restore_leaves_the_live_site_alone_and_a_real_one_keeps_its_journal(
    live, tmp_path
):
    site, backup = live.site, tmp_path / "backup"
    site.stack("TS 9H TD 8C")
    player, ann, bob = site.client().sit(), *(site.client().get("me")["id"] for _ in "ab")
    player.deal()
    site.run("backup", backup)
    site.python(SUSPEND.format(ann))

    trial = beside(live, "trial", tmp_path)
    trial.run("restore", backup)
    trial.python(SUSPEND.format(bob))
    assert suspended(live, "trial") == {ann, bob}
    assert player.send("stand")["view"]["you"]["balance"] == 101_000
    assert (restores(live), suspended(live, "casino")) == ([], {ann})

    assert "Stop it first" in site.attempt("restore", backup).stderr
    site.stop()
    assert "is kept in" in site.run("restore", backup)
    beside(live, "successor", tmp_path).run("restore", backup)
    assert suspended(live, "casino") == suspended(live, "successor") == {ann}

    (cut := tmp_path / "cut").write_bytes(backup.read_bytes()[:-3000])
    assert "not a sound backup" in trial.attempt("restore", cut).stderr


def test_a_databases_addresses_share_their_notes_but_a_copy_of_its_files_does_not(tmp_path):
    count = "SELECT count(*) FROM ledger_event WHERE type = 'site_restored'"
    with stack(tmp_path, full=True, make_site=StackedSite) as running:
        site, server = running.site, running.postgresql
        running.start(workers=0)
        player = site.client()

        def commit_at(url):
            data = site.environment["CASINO_DATA_DIR"]
            StackedSite(tmp_path, DATABASE_URL=url, CASINO_DATA_DIR=data).run("tokens", 1)

        def copy_files_and_restart(source, target):
            server.stop()
            shutil.rmtree(target, ignore_errors=True)
            subprocess.run(["cp", "-a", source, target], check=True)
            server.start()

        with tempfile.TemporaryDirectory() as copies:
            Path(copies).chmod(0o755)
            copy_files_and_restart(server.folder, snapshot := Path(copies, "snapshot"))
            subprocess.run(["cp", "-a", snapshot, Path(copies, "trial")], check=True)
            trial = PostgreSQL(Path(copies, "trial"))
            try:
                commit_at(trial.url("casino"))
            finally:
                trial.remove()
            site.python("from tables.writing.unit import unit_of_work\nwith unit_of_work(): pass")
            assert server.query(count, "casino") == [(0,)]

            commit_at(server.url("casino").replace("127.0.0.1", "localhost"))
            copy_files_and_restart(snapshot, server.folder)
        until(lambda: "table" in player.sit().view)
        assert server.query(count, "casino") == [(1,)]


def test_keys_saved_before_the_first_visitor_are_all_there(make_site, tmp_path):
    make_site().run("save-keys", tmp_path / "keys.zip")
    names = set(zipfile.ZipFile(tmp_path / "keys.zip").namelist())
    assert {"dealing.key", "signing.key", "secret.key"} <= names


def test_no_dump_goes_through_a_pooler(live, tmp_path):
    pooler = PgBouncer(live.postgresql)
    try:
        done = StackedSite(tmp_path, DATABASE_URL=pooler.url("casino")).attempt("backup", "file")
    finally:
        pooler.remove()
    assert (done.returncode, "pooler" in done.stderr) == (2, True)


def test_a_server_that_hides_its_timeline_still_shows_a_restore(live, tmp_path):
    site, server = beside(live, "aurora", tmp_path), live.postgresql
    live.site.run("backup", tmp_path / "backup")
    site.run("restore", "backup")
    count = "SELECT count(*) FROM ledger_event WHERE type = 'site_restored'"
    [(before,)] = server.query(count, "aurora")
    server.query("REVOKE EXECUTE ON FUNCTION pg_current_wal_lsn FROM PUBLIC", "aurora")
    site.run("tokens", 1)
    assert server.query(count, "aurora") == [(before,)]
    server.query("CREATE DATABASE copied TEMPLATE aurora OWNER owner")
    site.environment["DATABASE_URL"] = site.environment["DATABASE_URL"].replace("aurora", "copied")
    site.run("tokens", 1)
    assert server.query(count, "copied") == [(before + 1,)]


def test_of_two_backups_to_one_name_one_is_saved_and_is_whole(embedded, tmp_path):
    both = [embedded.site.spawn("backup", tmp_path / "copy") for _ in "ab"]
    assert sorted(each.wait() for each in both) == [0, 2]
    assert [path.name for path in tmp_path.iterdir()] == ["copy"]

    # The saved keys and the backup are all that a new machine needs.
    ann = embedded.site.client().get("me")["id"]
    embedded.site.python(SUSPEND.format(ann))
    embedded.site.run("save-keys", tmp_path / "keys.zip")
    names = set(zipfile.ZipFile(tmp_path / "keys.zip").namelist())
    assert {"dealing.key", "signing.key", "secret.key"} < names
    shutil.unpack_archive(tmp_path / "keys.zip", tmp_path / "data")
    said = StackedSite(tmp_path).run("restore", "copy")
    assert f"#{ann}, who joined after the backup: a suspension" in said
