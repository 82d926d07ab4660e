"""Alarms on the dashboard, and the rules for sending them."""

import base64
import subprocess
import sys

import pytest

from casino.console import alarms
from casino.console.models import Alert, LogEntry
from casino.proof.checkpoints.signing import sign_checkpoint
from ledger import clock
from ledger.refusals import RefusedError
from tables.models import Incident
from tests.casino.console.pages import address, rows, text
from tests.support.alert_receiver import SECRET, AlertReceiver


@pytest.fixture
def receiver(db, settings):
    with AlertReceiver() as server:
        settings.ALERT_URL = server.url
        yield server


def alarm(kind="audit_failed", subject="Audit 1", days_ago=0):
    at = clock.now() - days_ago * clock.DAY
    return Incident.objects.create(at=at, kind=kind, subject=subject, detail="It <went> wrong.")


def test_each_kind_of_alarm_is_sent_once_and_other_incidents_never(receiver):
    kinds = ["audit_failed", "checkpoint_refused", "database_went_back", "set_aside"]
    for kind in [*kinds, "return_alarm", "improbable_player", "sign_in_failed", "operator_reset"]:
        alarm(kind)
    alarms.send_due()
    alarms.send_due()
    assert receiver.titles() == [
        "Audit failed", "Checkpoint refused", "Database went back", "Table set aside",
        "Return alarm", "Improbable player",
    ]  # fmt: skip
    assert receiver.taken[0]["message"].startswith("Audit 1\nIt <went> wrong.\nRaised ")


def test_an_old_site_sends_only_the_last_week(receiver):
    alarm(subject="Old", days_ago=8)
    alarm(subject="Recent", days_ago=6)
    alarms.send_due()
    assert [message["message"].split()[0] for message in receiver.taken] == ["Recent"]


def test_two_workers_that_read_the_same_alert_send_it_once(receiver):
    Alert.objects.create(alarm=alarm())
    for copy in [Alert.objects.get(), Alert.objects.get()]:
        alarms._attempt(copy)
    assert len(receiver.taken) == 1


def test_retries_slow_down_but_never_stop_and_the_dashboard_says_so(receiver, wait, console_client):
    alarm()
    receiver.status = 500
    for seconds, tries in [(0, 1), (1, 1), (5, 2), (6, 2), (5, 3), (30 * 86_400, 4)]:
        wait(seconds, sweep=False)
        alarms.send_due()
        assert len(receiver.refused) == tries
    console = console_client()
    assert "1 alert has not reached CASINO_ALERT_URL" in text(console.get(address("index")))
    receiver.status = 200
    Alert.objects.update(due_at=clock.now() + clock.DAY)  # As after the clock is set back.
    alarms.send_due()
    assert receiver.titles() == ["Audit failed"]
    assert "not reached" not in text(console.get(address("index")))


def test_a_checkpoint_is_sent_once_a_day(receiver, ann, go_to):
    sign_checkpoint()
    for when, sent in [("03-01 12:00", 1), ("03-01 12:05", 1), ("03-02 12:00", 2)]:
        go_to(when)
        alarms.send_due()
        assert receiver.titles() == ["Checkpoint 1"] * sent


def test_a_checkpoint_too_long_for_a_message_arrives_whole_as_a_file(receiver):
    line = "x" * 100_000
    assert alarms.send_checkpoint("Checkpoint 9", line)
    (message,) = receiver.taken
    assert base64.b64decode(message["attachments"][0]["base64"]).decode() == f"{line}\n"


def test_a_service_without_files_gets_a_long_checkpoint_in_parts(receiver, settings):
    settings.ALERT_URL = f"gotify://127.0.0.1:{receiver.server_port}/token"
    line = '["wallet:7",12,"5b0e"],' * 3000
    assert alarms.send_checkpoint("Checkpoint 9", line)
    assert len(receiver.taken) > 1
    assert "".join(message["message"] for message in receiver.taken) == line


@pytest.mark.parametrize(
    "url", ["{0}", "http://127.0.0.1/{0}", "json://127.0.0.1/{0} json://127.0.0.1/b", "json://[{0}"]
)
def test_an_unusable_address_is_refused_by_name(settings, url):
    settings.ALERT_URL = url.format(SECRET)
    with pytest.raises(RefusedError, match="CASINO_ALERT_URL must be one address") as refusal:
        alarms.check_receiver()
    assert SECRET not in str(refusal.value)


def test_apprise_is_not_loaded_at_start():
    code = (
        "import django, sys; django.setup(); import casino.celery, casino.console.tasks; "
        "from casino.console.alarms import check_receiver; check_receiver(); "
        "sys.exit('apprise' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_an_alarm_stays_on_the_dashboard_until_it_is_acknowledged_with_a_note(console):
    old, new = alarm(days_ago=900), alarm("database_went_back", "")
    alarm("sign_in_failed")
    assert "2 open alarms" in text(console.get(address("index")))
    form = address("acknowledge", alarm=old.pk)
    assert console.get(form).text.count(" checked") == 1
    assert "required" in text(console.post(form, {"alarms": old.pk, "reason": " "}))

    assert console.post(form, {"alarms": old.pk, "reason": "A bad disk"}).status_code == 302
    assert "1 open alarm " in text(console.get(address("index")))
    newest = rows(console.get(address("significant", kind="alarms")))[0]
    assert all(part in newest for part in ("Alarm acknowledged", "Audit 1", "A bad disk", "boss"))

    stale = console.post(form, {"alarms": [old.pk, new.pk], "reason": "Again"})
    assert "acknowledged after you opened the form" in text(stale)
    assert LogEntry.objects.get(kind="alarm_acknowledged").reason == "A bad disk"
    console.post(form, {"alarms": new.pk, "reason": "A drill"})
    assert "open alarm" not in text(console.get(address("index")))
