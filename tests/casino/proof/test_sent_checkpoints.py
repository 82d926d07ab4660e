"""The day's checkpoint, as each kind of service gets it and as people then save it."""

import base64
import textwrap

import pytest

from casino.console import alarms
from casino.proof.checkpoints import stored
from casino.proof.checkpoints.signing import sign_checkpoint
from casino.proof.models import StoredCheckpoint
from tests.support.alert_receiver import AlertReceiver


@pytest.fixture
def receiver(played, monkeypatch):
    """The newest checkpoint is longer than this receiver's Pushover takes."""
    from apprise.plugins.pushover import NotifyPushover

    sign_checkpoint()
    with AlertReceiver() as server:
        monkeypatch.setattr(
            NotifyPushover, "notify_url", f"http://127.0.0.1:{server.server_port}/1"
        )
        monkeypatch.setattr(NotifyPushover, "body_maxlen", len(stored.newest().line) - 1)
        monkeypatch.setattr(alarms, "LONGEST_CHECKPOINT_TEXT", len(stored.newest().line))
        yield server


@pytest.mark.parametrize("url", ["ntfy://127.0.0.1:{}/topic", f"pover://{'u' * 30}@{'t' * 30}"])
def test_a_service_that_keeps_no_files_gets_one_short_message_that_vouches_for_all(
    receiver, settings, played, casino, both, save, url
):
    settings.ALERT_URL = url.format(receiver.server_port) + "?rto=60"
    alarms.send_due()
    (message,) = receiver.taken
    assert len(message["message"]) < 450
    played.play_round()
    assert sign_checkpoint(recent=True).checkpoint == 3
    key = save(casino("export", "--public-key").out)
    kept = "--checkpoint", save(message["message"]), "--public-key", key
    assert [ran.status for ran in both(*kept)] == [0, 0]
    header, _, _, _, *events = casino("export").out.splitlines()
    bare = "\n".join([header.replace('"checkpoints":3', '"checkpoints":0'), *events])
    assert casino("verify", save(bare), *kept).names("Checkpoint 2, which was kept")


def test_a_service_that_keeps_files_gets_the_whole_checkpoint(receiver, settings):
    settings.ALERT_URL = receiver.url
    StoredCheckpoint.objects.create(number=2, at=1, line=(line := "x" * 100_000))
    alarms.send_due()
    (message,) = receiver.taken
    assert base64.b64decode(message["attachments"][0]["base64"]).decode() == f"{line}\n"


@pytest.mark.slow
def test_a_site_that_cannot_sign_sends_the_long_one_in_parts(receiver, settings, monkeypatch):
    monkeypatch.setenv("CASINO_SIGNING_KEY", "0" * 64)
    settings.ALERT_URL = f"pover://{'v' * 30}@{'t' * 30}?rto=60"
    alarms.send_due()
    assert len(receiver.taken) > 1
    assert "".join(each["message"] for each in receiver.taken) == stored.newest().line


def test_a_message_may_be_saved_with_its_title_wrapped_or_quoted(played, keep, casino, save):
    _, kept, *key = keep()
    line, title = kept.read_text(), "casino.example.org: Checkpoint 1"
    wrapped = "\r\n> ".join(textwrap.wrap(line, 70))
    saved = f"{title}\n{line}\n2 Jan, 08:30\n{title} {line}\n> {wrapped}\n\nSent from my phone"
    assert casino("audit", "--checkpoint", save(saved), *key).status == 0
    for damaged in (line[9:], line[:-9]):
        assert casino("audit", "--checkpoint", save(f"{line}\n{damaged}"), *key).status == 2
