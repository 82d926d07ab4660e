"""An audit that is spread over real workers."""

import os
import shutil

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from casino.proof.checkpoints.stored import current_key
from casino.proof.spreading import check_part, seal, unseal
from tests.casino.proof.test_live import query
from tests.support.live import StackedSite
from tests.support.services import Redis, kill_tree, until
from tests.support.stacks import stack

LEAD = """
import functools, pathlib
from django.core.management import call_command
from casino.proof import audit, parallel
from casino.proof.database import plan
from tests.casino.proof.held_back import audit_when_let
parallel.EVENTS_WORTH_A_PROCESS = plan.MOST_STREAMS_IN_A_PART = 1
parallel.process_count = lambda events: 1
audit.audit_part = functools.partial(audit_when_let, pathlib.Path({gate!r}))
call_command("audit", verbosity=0)
"""
LOSE_A_LEADER = """
from casino.proof import runs, tasks
run = runs.register("console")
runs.running().update(attempts=1, alive_at=run.alive_at - runs.SILENCE_BEFORE_A_RESTART)
tasks.restart_audits.delay()
"""
LOSE_REDIS = """
import collections, functools, redis
from django.conf import settings
from casino.proof.checkpoints.stored import current_key
from casino.proof.spreading import spread
squares = [functools.partial(pow, number, 2) for number in range(200)]
results = spread(squares, 1, current_key(), collections.Counter())
first = next(results)
redis.Redis.from_url(settings.REDIS_URL).shutdown(nosave=True)
print(sorted([first, *results]) == [square() for square in squares])
"""
KEY = Ed25519PrivateKey.generate()


@pytest.fixture
def site(tmp_path):
    with stack(tmp_path / "leader", full=True, make_site=StackedSite) as made:
        made.site.environment["MACHINE"] = "leader"
        yield made.site


def another_machine(site, folder, name):
    """Its data folder has copies of the keys, and nothing else."""
    shared = {key: site.environment[key] for key in ("DATABASE_URL", "REDIS_URL")}
    machine = StackedSite(folder / name, MACHINE=name, **shared)
    (machine.folder / "data").mkdir(0o700)
    for key in (site.folder / "data").glob("*.key"):
        shutil.copy(key, machine.folder / "data")
    return machine


@pytest.mark.slow
def test_an_audit_is_shared_by_workers_and_survives_losing_one(site, tmp_path, request):
    site.run("populate", "--rounds", 40, "--players", 4 * os.cpu_count())
    site.run("checkpoint")
    machines = [another_machine(site, tmp_path, name) for name in ("doomed", "spared")]
    for machine in machines:
        request.addfinalizer(machine.stop)
    doomed, spared = (machine.spawn("worker") for machine in machines)
    leader = site.spawn("shell", "-c", LEAD.format(gate=str(tmp_path)))
    until(lambda: len(list(tmp_path.glob("holding-*"))) == 3)
    kill_tree(doomed)
    (tmp_path / "open").touch()
    assert leader.wait(60) == 0, site.log
    [(events,)] = query(site, "SELECT count(*) FROM ledger_event")
    assert f"OK: {events:,} events" in site.log
    assert f"({spared.pid})" in site.log
    assert f"({doomed.pid})" not in site.log
    assert "no matching checkpoint" not in site.log

    site.run("shell", "-c", LOSE_A_LEADER)
    finished = "SELECT result, attempts FROM proof_auditrun WHERE in_background AND finished_at > 0"
    assert until(lambda: query(site, finished)) == [("passed", 2)]


@pytest.mark.slow
def test_the_leader_finishes_alone_when_redis_is_lost(make_site, request):
    request.addfinalizer((redis := Redis()).kill)
    site = make_site(REDIS_URL=redis.url)
    site.run("migrate", "--skip-checks")
    assert site.python(LOSE_REDIS).strip() == "True"


def test_a_message_is_read_only_with_its_own_key_and_purpose_and_unchanged():
    genuine = seal("FAILED", "result 1", KEY)
    assert unseal(genuine, "result 1", KEY) == "FAILED"
    assert unseal(genuine, "result 2", KEY) is None
    assert unseal(genuine, "result 1", Ed25519PrivateKey.generate()) is None
    for forged in (genuine.replace(b"FAILED", b"PASSED"), "PASSED", None):
        assert unseal(forged, "result 1", KEY) is None


def test_a_worker_runs_no_part_that_is_not_signed(db, tmp_path):
    current_key()
    forged = seal((tmp_path / "ran").touch, "part 1", KEY)
    assert check_part.apply((forged,), task_id="1").get() is None
    assert not (tmp_path / "ran").exists()
