"""Root may run any command in a data folder that belongs to the service's user."""

import os

import pytest

from tests.support import schema
from tests.support.live import StackedSite
from tests.support.services import until

SERVICE = 54321

# Only root can give a file away. For anyone else there is nothing to test, and nothing to skip.
__test__ = os.geteuid() == 0


@pytest.fixture
def site(tmp_path):
    site = StackedSite(tmp_path)
    yield site
    site.stop()


def not_the_services(site):
    paths = (site.folder / "data").rglob("*")
    return {p.name for p in paths if (p.lstat().st_uid, p.lstat().st_gid) != (SERVICE, SERVICE)}


@pytest.mark.slow
def test_what_root_restores_is_the_services_and_nothing_else_is(site):
    data, elsewhere = site.folder / "data", site.folder / "elsewhere"
    schema.copy_into(site)
    os.chown(data, SERVICE, SERVICE)
    for path in (data / "notes.txt", elsewhere):
        path.touch()
    (data / "soft.key").symlink_to(elsewhere)
    (data / "hard.key").hardlink_to(elsewhere)
    site.run("migrate")
    site.run("backup", "copy")
    os.chown(data / "dealing.key", 0, 0)  # As when root copies the keys in.
    site.run("restore", "copy")
    assert len(list(data.glob("replaced-*/casino.sqlite3"))) == 1
    assert not_the_services(site) == {"notes.txt", "soft.key", "hard.key"}
    assert (elsewhere.stat().st_uid, (site.folder / "copy").stat().st_uid) == (0, 0)


@pytest.mark.slow
def test_a_server_that_root_runs_hands_its_files_over_without_waiting_to_stop(site):
    (site.folder / "data").mkdir(mode=0o700)
    os.chown(site.folder / "data", SERVICE, SERVICE)
    site.serve()
    assert (site.folder / "data/casino.sqlite3").exists()
    until(lambda: not not_the_services(site))
