"""Real processes, on a database that others are writing to."""

import json
import sqlite3
import threading
from contextlib import closing

import psycopg
import pytest

from tests.support.live import StackedSite
from tests.support.services import Redis, until

IN_TWO_PROCESSES = """
from django.core.management import call_command
from casino.proof import parallel
parallel.process_count = lambda events: 2
for command in {commands}:
    call_command(command, verbosity=0)
"""
SEND_TASKS = """
from casino.proof import tasks
assert tasks.start_audit(None)
tasks.checkpoint.delay()
"""


def query(site, statement):
    url = site.environment.get("DATABASE_URL")
    database = site.folder / "data" / "casino.sqlite3"
    connection = psycopg.connect(url) if url else sqlite3.connect(database, timeout=30)
    with closing(connection), connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []


def play_until(stop, client, trouble):
    while not stop.wait(0.005):
        legal = client.view["you"]["legal"]
        wanted = [kind for kind in ("deal", "stand", "pass", "bet") if kind in legal]
        if not wanted:
            client.look()
            continue
        reply = client.send(wanted[0], **({"bets": {"1": 100}} if wanted[0] == "bet" else {}))
        if "error" in reply:
            trouble.append(reply["error"])


@pytest.mark.postgresql_too
def test_audit_rebuild_and_export_are_safe_while_people_play(site, tmp_path):
    site.run("game", "classic", "shuffle_seconds=0")
    stop, trouble = threading.Event(), []
    clients = [site.client().sit() for _ in range(2)]
    threads = [threading.Thread(target=play_until, args=(stop, c, trouble)) for c in clients]
    for thread in threads:
        thread.start()
    try:
        until(lambda: query(site, "SELECT count(*) FROM tables_round")[0][0] > 5, 60)
        # On PostgreSQL, deleting row by row could deadlock with the writer.
        empty = "TRUNCATE" if "DATABASE_URL" in site.environment else "DELETE FROM"
        for table in ("tables_total", "tables_seat", "tables_receipt"):
            query(site, f"{empty} {table}")
        script = IN_TWO_PROCESSES.format(commands=["rebuild", "audit"])
        assert site.run("shell", "-c", script).count("OK: ") == 2
        (export := tmp_path / "export.jsonl").write_text(site.run("export"))
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    assert trouble == []
    outsider = StackedSite(tmp_path / "outsider")
    assert "OK: " in outsider.run("verify", export)
    assert not (outsider.folder / "data").exists()


def test_a_real_worker_signs_a_checkpoint_and_audits_in_a_child_process(make_site, request):
    redis = Redis()
    request.addfinalizer(redis.kill)
    site = make_site(REDIS_URL=redis.url)
    site.run("populate", "--rounds", 5)
    site.spawn("worker")
    site.run("shell", "-c", SEND_TASKS)
    finished = "SELECT result, rounds FROM proof_auditrun WHERE result <> 'running'"
    until(lambda: query(site, finished) and query(site, "SELECT 1 FROM proof_checkpoint"), 90)
    assert query(site, finished) == [("passed", 5)]
    [(line,)] = query(site, "SELECT line FROM proof_checkpoint")
    assert [(json.loads(line)["events"],)] == query(site, "SELECT count(*) FROM ledger_event")
    site.stop()
