"""The console names whoever acted on the command line, and players never learn that name."""

import io
import os
import pwd

import pytest
from django.core.management import CommandError, call_command

from casino.console.models import LogEntry
from casino.management import recording
from ledger.models import Event
from tests.casino.console.pages import address, rows

pytestmark = pytest.mark.sqlite_only

ACCOUNT = pwd.getpwuid(os.getuid()).pw_name


@pytest.fixture
def login(tmp_path, monkeypatch, ready_database):
    """The file that holds the login's id. Alice has used sudo, where the system knows no login."""
    monkeypatch.setattr(recording, "LOGIN_ID", tmp_path / "loginuid")
    monkeypatch.setenv("SUDO_USER", "alice")
    return recording.LOGIN_ID


def casino(line, *more):
    call_command(*line.split(), *more, stdout=io.StringIO(), verbosity=0)


def test_the_login_outranks_sudos_variable(login):
    for id, user in [
        (2**32 - 1, f"alice, as {ACCOUNT}"),
        (os.getuid(), ACCOUNT),
        (987_654, f"user 987654, as {ACCOUNT}"),
    ]:
        login.write_text(str(id))
        assert recording.system_user() == user


def test_each_action_is_shown_with_its_user_and_reason(login, console):
    by = f"For the club alice, as {ACCOUNT} on the command line"
    for line in (
        "tokens 2 --chips 50000",
        "game club decks=2",
        "table corner --game club",
        "operator olga",
        "rebuild",
        "createsuperuser --noinput --username root2 --email a@example.org",
    ):
        casino(line, "--reason", " For the\r\nclub")
        [row] = rows(console.get(address("significant", kind="commands")))[:1]
        assert f"casino {line.partition(' --noinput')[0]}" in row
        assert row.endswith(by)
    assert "(issues 100,000 chips)" in console.get(address("significant")).text
    opened, created, *_ = rows(console.get(address("significant", kind="floor")))
    assert opened.endswith(f"Table opened corner Game: club {by}")
    assert created.endswith(f"Game created club {by}")
    assert not Event.objects.filter(payload__contains="alice").exists()


def test_a_command_that_changes_nothing_is_not_recorded(login, db):
    casino("game classic")
    with pytest.raises(CommandError):
        casino("table classic --game classic")
    assert not LogEntry.objects.exists()
