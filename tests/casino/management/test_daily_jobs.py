"""When daily jobs run, what their backups leave in the folder, and what the dashboard says."""

import errno
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import pytest

from casino.management import backups, tasks
from casino.models import LastRun
from ledger import clock, keys
from ledger.refusals import RefusedError
from tables.models import Heartbeat, Incident

DAY_SECONDS = 86_400


@pytest.fixture
def folder(db, settings, tmp_path, monkeypatch, wait):
    """The backups' folder. A stand-in is saved, as no other connection can see the test's rows."""

    def save(target):
        with backups.new_file(target) as draft:
            draft.write_text("backup")

    settings.BACKUP_DIR, settings.BACKUPS_KEPT = tmp_path / "backups", 2
    monkeypatch.setattr(backups, "save", save)
    monkeypatch.setattr(tasks, "in_background", lambda work: work())
    return settings.BACKUP_DIR


def numbers(folder):
    return sorted(int(path.name.split("-")[2]) for path in folder.glob("casino-????????-*"))


@pytest.mark.sqlite_only
def test_the_latest_are_kept_whatever_the_clock_says_and_no_other_file_is_touched(folder, wait):
    folder.mkdir()
    others = [folder / name for name in ("casino-backup.sqlite3", "notes.partial", "old.dump")]
    for path in others:
        path.touch()
    for number, days in enumerate([0, 1, 1000, -2000, 1], 1):
        wait(days * DAY_SECONDS, sweep=False)
        tasks.start_daily_jobs()
        tasks.start_daily_jobs()
        assert numbers(folder) == [number - 1, number][number == 1 :]
    assert all(map(Path.exists, others))


@pytest.mark.sqlite_only
def test_a_trial_in_another_data_folder_deletes_none_of_the_sites_backups(folder, settings):
    backups.save_daily()
    [live] = folder.iterdir()
    settings.DATA_DIR = folder.parent / "trial"
    for _ in range(3):
        backups.save_daily()
    assert live.exists()


def test_a_failed_backup_deletes_nothing_raises_one_alarm_and_is_tried_again(
    folder, wait, settings, monkeypatch
):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    settings.BACKUPS_KEPT = 1
    tasks.start_daily_jobs()
    wait(DAY_SECONDS + 3600, sweep=False)
    with monkeypatch.context() as full:
        full.setattr(backups.os, "fsync", full_disk)
        for _ in range(2):
            tasks.start_daily_jobs()
            wait(16 * 60, sweep=False)
    assert numbers(folder) == [1]
    assert "No space left" in Incident.objects.get(kind="daily_job_failed").detail
    assert LastRun.latest_of(LastRun.Job.TIDYING) > clock.now() - clock.HOUR
    tasks.start_daily_jobs()
    assert numbers(folder) == [2]


def test_the_first_backup_is_not_overdue_while_it_is_being_made(folder, monkeypatch):
    monkeypatch.setattr(tasks, "in_background", lambda work: None)
    Heartbeat(1, clock.now(), clock.now() - clock.DAY).save()  # Only the worker was restarted.
    tasks.start_daily_jobs()
    assert not Incident.objects.exists()


def test_a_disk_that_is_not_mounted_is_named_and_the_backup_goes_stale(folder, settings, wait):
    settings.BACKUP_DIR = folder / "disk"
    tasks.start_daily_jobs()
    wait(2 * DAY_SECONDS, sweep=False)
    Heartbeat(1, clock.now(), clock.now() - clock.DAY).save()
    tasks.start_daily_jobs()
    alarms = dict(Incident.objects.values_list("kind", "detail"))
    assert str(folder / "disk") in alarms["daily_job_failed"]
    assert "backup_overdue" in alarms


@pytest.mark.sqlite_only
def test_the_dashboard_tells_of_backups_and_keys(console_client, wait, settings, monkeypatch):
    def dashboard():
        return console.get("/admin/").text.replace("\xa0", " ")

    console = console_client()
    assert "no backup yet" in dashboard()
    assert "never been saved" in dashboard()
    LastRun(LastRun.Job.BACKUP, clock.now() - 3 * clock.HOUR - clock.SECOND).save()
    LastRun.record(LastRun.Job.SAVE_KEYS_COMMAND, keys.digest_of_all(settings.DATA_DIR))
    assert "made 3 hours" in dashboard()
    assert "save-keys" not in dashboard()
    monkeypatch.setenv("CASINO_SIGNING_KEY", "ab" * 32)
    assert "A key has changed" in dashboard()


@pytest.mark.parametrize("has_links", [True, False])
def test_a_backup_that_is_overtaken_is_refused(tmp_path, monkeypatch, has_links):
    def slow_backup():
        with backups.new_file(target) as slow:
            with backups.new_file(target) as quick:
                quick.write_text("quick")
            slow.write_text("slow")

    target = tmp_path / "copy"
    if not has_links:
        monkeypatch.setattr(backups.os, "link", Mock(side_effect=PermissionError))
    with pytest.raises(RefusedError, match="already exists"):
        slow_backup()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["quick"]


@pytest.mark.slow
def test_a_backup_leaves_an_earlier_releases_database_as_it_is(make_site):
    def migrations(file):
        with closing(backups.read_only(site.folder / file)) as database:
            return database.execute("SELECT app, name FROM django_migrations").fetchall()

    site = make_site()
    site.run("migrate")
    with closing(sqlite3.connect(site.folder / "data/casino.sqlite3")) as database:
        database.executescript(
            "DROP TABLE casino_lastrun; DELETE FROM django_migrations WHERE app = 'casino'"
        )
    before = migrations("data/casino.sqlite3")
    site.run("backup", "copy")
    assert migrations("copy") == migrations("data/casino.sqlite3") == before
