"""Alarms leave a running site, through real workers, for a receiver on loopback."""

import base64

import pytest

from casino.console.alarms import LONGEST_SENDING
from ledger import clock
from tests.support.alert_receiver import SECRET, AlertReceiver
from tests.support.services import Redis, until

RAISE_ALARMS = """
from ledger import clock
from tables.models import Incident
for number in range(5):
    Incident.objects.create(at=clock.now(), kind="set_aside", subject=f"t{number}", detail="Stuck.")
"""
# Beat sends this once a minute, which is too long to wait.
SEND_CHECKPOINT_TASK = """
from casino.celery import app
from casino.proof.checkpoints import stored
from tests.support.services import until
app.send_task("casino.proof.tasks.checkpoint")
print(until(stored.newest_number))
"""


@pytest.fixture
def redis():
    server = Redis()
    yield server
    server.kill()


@pytest.mark.postgresql_only
def test_alerts_outlast_a_dead_receiver_and_a_restart_and_arrive_once(make_site, redis, tmp_path):
    with AlertReceiver() as receiver:
        site = make_site(CASINO_ALERT_URL=receiver.url, REDIS_URL=redis.url)
        site.python(RAISE_ALARMS)
        receiver.answering.clear()
        receiver.status = 503
        site.spawn("worker")
        assert receiver.called.wait(60)
        assert site.python(SEND_CHECKPOINT_TASK).strip() == "1"
        assert not receiver.refused  # So it was signed while the receiver still hung.

        receiver.answering.set()
        until(lambda: "The checkpoint of" in site.log)
        site.stop()
        redis.kill()
        redis.start()
        receiver.status = 200
        site.skip(LONGEST_SENDING // clock.SECOND)  # An attempt that was cut short waits this long.
        site.spawn("worker")
        site.spawn("worker")
        until(lambda: len(receiver.taken) >= 6)
        site.stop()

    assert sorted(receiver.titles()) == ["Checkpoint 1"] + ["Table set aside"] * 5
    assert len({message["message"] for message in receiver.taken}) == 6
    assert "Alarm 1 did not reach CASINO_ALERT_URL" in site.log
    assert SECRET not in site.log

    checkpoint = receiver.taken[receiver.titles().index("Checkpoint 1")]
    attached = base64.b64decode(checkpoint["attachments"][0]["base64"]).decode()
    assert attached.strip() == checkpoint["message"]
    kept, export, key = (tmp_path / name for name in ("kept", "export", "key"))
    kept.write_text(checkpoint["message"])
    export.write_text(site.run("export"))
    key.write_text(site.run("export", "--public-key"))
    site.run("verify", export, "--checkpoint", kept, "--public-key", key)


@pytest.mark.parametrize("command", ["serve", "worker"])
def test_a_bad_address_is_refused_at_start_and_not_quoted(make_site, redis, command):
    site = make_site(CASINO_ALERT_URL=f"nosuch://127.0.0.1/{SECRET}", REDIS_URL=redis.url)
    done = site.attempt(command, *(["--port", site.port] if command == "serve" else []))
    assert done.returncode == 2
    assert "CASINO_ALERT_URL must be" in done.stderr
    assert SECRET not in done.stderr + done.stdout
    assert "nosuch" not in done.stderr + done.stdout
