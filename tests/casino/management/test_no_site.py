"""A mistyped data folder must never pass for the site."""

import pytest

from tests.support.live import StackedSite

pytestmark = pytest.mark.slow

NEED_A_SITE = [
    "backup copy",
    "audit",
    "export",
    "checkpoint",
    "rebuild",
    "replace-key",
    "pack --older-than 0",
]


def refusal(site, command):
    done = site.attempt(*command.split())
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    return done.stderr


@pytest.mark.parametrize("command", [*NEED_A_SITE, "migrate --check"])
def test_a_command_that_needs_a_site_names_the_folder_and_creates_nothing(tmp_path, command):
    assert f"no site in {tmp_path / 'data'}" in refusal(StackedSite(tmp_path), command)
    assert list(tmp_path.iterdir()) == []


def test_an_empty_file_is_no_site(tmp_path):
    (tmp_path / "data").mkdir()
    (database := tmp_path / "data/casino.sqlite3").touch()
    assert "no site in" in refusal(StackedSite(tmp_path), "backup copy")
    assert (list(database.parent.iterdir()), database.read_bytes()) == ([database], b"")


def test_a_worker_that_cannot_run_makes_no_site(tmp_path):
    assert "REDIS_URL" in refusal(StackedSite(tmp_path), "worker")
    assert list(tmp_path.iterdir()) == []


def test_a_command_that_sets_up_a_site_says_when_it_made_a_new_one(tmp_path):
    site = StackedSite(tmp_path)
    first, second = site.attempt("tokens", 1), site.attempt("tokens", 1)
    assert (len(first.stdout.split()), second.stderr) == (1, "")
    assert f"new site in {tmp_path / 'data'}" in first.stderr
