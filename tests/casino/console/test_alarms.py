"""Alarms on the dashboard, and the rules for sending them."""

import base64
import subprocess
import sys
import tempfile

import pytest
from aiosmtpd.controller import Controller

from casino.console import alarms
from casino.console.models import Alert, LogEntry
from casino.proof.checkpoints.signing import sign_checkpoint
from ledger import clock
from ledger.refusals import RefusedError
from tables.models import Incident
from tests.casino.console.pages import address, rows, text
from tests.support.alert_receiver import SECRET, AlertReceiver
from tests.support.services import free_port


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
    page = console.get(address("index"))
    assert "1 alert has not reached CASINO_ALERT_URL" in text(page)
    assert "It answered 500." in text(page)
    assert SECRET not in page.text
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


@pytest.mark.sqlite_only
@pytest.mark.parametrize("scheme", ["json", "ntfy", "gotify"])
@pytest.mark.parametrize("status", [301, 307, 403])
def test_a_redirect_or_refusal_is_a_failure_with_its_cause(receiver, settings, scheme, status):
    settings.ALERT_URL, receiver.status = receiver.url.replace("json", scheme), status
    alarm()
    alarms.send_due()
    assert Alert.objects.get().due_at
    assert Alert.objects.get().problem.startswith(f"It answered {status}")
    assert len(receiver.refused) == 1


@pytest.mark.parametrize(
    "url", ["json://127.0.0.1:{}/{}", "mailto://127.0.0.1:{}?from={}@a.test&to=b@a.test"]
)
def test_a_closed_port_is_named_whatever_the_alarm_says(db, settings, caplog, url):
    settings.ALERT_URL = url.format(free_port(), SECRET)
    alarm(subject="Exception: timed out, error=500")
    alarms.send_due()
    assert Alert.objects.get().problem == "No connection could be made"
    assert "No connection could be made" in caplog.text


def test_a_mail_servers_refusal_is_named(db, settings):
    class Refusing:
        async def handle_RCPT(self, *arguments):  # noqa: N802
            return "550 No such mailbox"

    server = Controller(Refusing(), hostname="127.0.0.1", port=free_port(), ready_timeout=60)
    server.start()
    try:
        settings.ALERT_URL = f"mailto://127.0.0.1:{server.port}?from=a@a.test&to=b@a.test"
        alarm()
        alarms.send_due()
    finally:
        server.stop()
    assert Alert.objects.get().problem == "It answered 550"


@pytest.mark.parametrize("scheme", ["json", "ntfy"])
def test_a_password_may_hold_any_character(receiver, settings, scheme):
    settings.ALERT_URL = receiver.url.replace("json://", f"{scheme}://ann:5%E2%82%AC@")
    alarm()
    alarms.send_due()
    assert base64.b64decode(receiver.authorization[6:]).decode() == "ann:5€"


def test_an_alarm_needs_no_temporary_folder(receiver, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    alarm()
    alarms.send_due()
    assert receiver.titles() == ["Audit failed"]


@pytest.mark.parametrize(
    "url", ["{0}", "http://127.0.0.1/{0}", "json://127.0.0.1/{0} json://127.0.0.1/b", "json://[{0}"]
)
def test_an_unusable_address_is_refused_by_name(settings, url):
    settings.ALERT_URL = url.format(SECRET)
    with pytest.raises(RefusedError, match="CASINO_ALERT_URL must be one address") as refusal:
        alarms.check_receiver()
    assert SECRET not in str(refusal.value)


@pytest.mark.slow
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
