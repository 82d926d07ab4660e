"""The site's own settings, as the command and the console change them."""

import io
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection

from casino import site_settings
from casino.console.models import LogEntry
from casino.models import SiteRecord
from tests.casino.console.pages import address, rows

pytestmark = pytest.mark.usefixtures("db", "ready_database")


def casino_site(*words):
    call_command("site", *words, stdout=(printed := io.StringIO()))
    return dict(line.split("=", 1) for line in printed.getvalue().splitlines())


def test_the_command_changes_only_what_it_is_given_and_logs_it(console):
    assert casino_site().items() >= {"name": "Vingt-et-un", "joining": "open"}.items()
    casino_site("Name= Chez\r\n<Zoë> ", "language=FR")
    printed = casino_site("joining= Invitation", "--reason", "Members only")
    wanted = {"name": "Chez <Zoë>", "joining": "invitation", "language": "fr"}
    assert printed.items() >= wanted.items()
    assert site_settings.current().name == "Chez <Zoë>"
    casino_site("joining=invitation")
    second, first = rows(console.get(address("significant", kind="site")))
    assert "name: Vingt-et-un → Chez <Zoë> language: en → fr" in first
    assert "joining: open → invitation Members only" in second
    assert second.endswith("on the command line")


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("word", "problem"),
    [
        ("joining=closed", "one of open, invitation, outside"),
        ("language=xx", "one of en, fr"),
        ("name=", "name: This field is required"),
        ("name=" + "x" * 41, "at most 40"),
        ("name=a\u202eb", "U\\+202E"),
        ("title=Club", "no setting 'title'"),
        ("name", "expected KEY=VALUE"),
    ],
)
def test_one_bad_setting_changes_nothing(word, problem):
    with pytest.raises(CommandError, match=problem) as refusal:
        casino_site("joining=outside", word)
    assert refusal.value.returncode == 2
    assert site_settings.read() == site_settings.SiteSettings()
    assert not LogEntry.objects.exists()


def test_a_copy_is_kept_for_a_moment_and_while_the_database_is_away(monkeypatch):
    def away(*query):
        raise OperationalError

    now = SimpleNamespace(monotonic=lambda: 10)
    monkeypatch.setattr(site_settings, "time", now)
    monkeypatch.setattr(site_settings, "KEPT_SECONDS", 1)
    site_settings.forget()
    site_settings.current()
    SiteRecord.objects.create(pk=1, values={"name": "Club", "of_a_later_release": 1})
    assert site_settings.current().name == "Vingt-et-un"
    now.monotonic = lambda: 11
    assert site_settings.current().name == "Club"
    now.monotonic = lambda: 12
    with connection.execute_wrapper(away):
        assert site_settings.current().name == "Club"
