import os
import signal
import sys

import pytest

from tests.support.parts import KINDS, has_ended, parts_of
from tests.support.services import until

NOT_FORKED = """
from casino.management.cli import main
from casino.serving import supervisor
supervisor.START_METHOD = "spawn"
if __name__ == "__main__":
    main()
"""


@pytest.fixture(scope="module")
def site(make_site):
    return make_site()


def started(site):
    site.serve()
    return until(lambda: len(found := parts_of(site.server.pid)) == len(KINDS) and found)


@pytest.mark.parametrize(
    ("kind", "number", "status", "last_words"),
    [
        ("supervisor", signal.SIGKILL, -signal.SIGKILL, ""),
        ("writer", signal.SIGKILL, 1, "The writer process ended, so the site has stopped.\n"),
        ("pages", signal.SIGKILL, 1, "The pages process ended, so the site has stopped.\n"),
        ("celery", signal.SIGTERM, 0, "Stopped.\n"),
    ],
)
def test_when_one_process_ends_they_all_do(site, kind, number, status, last_words):
    parts = started(site)
    os.kill(parts[kind], number)
    assert site.server.wait(30) == status
    until(lambda: all(map(has_ended, parts.values())), 30)
    assert site.log.endswith(last_words)
    assert "Traceback" not in site.log
    if status == 0:
        assert not (site.folder / "data/casino.sqlite3-wal").exists()


def test_a_system_that_cannot_fork_runs_the_same_processes(site, monkeypatch):
    (launcher := site.folder / "not_forked.py").write_text(NOT_FORKED)
    monkeypatch.setattr(site, "command", (sys.executable, str(launcher)))
    started(site)
    assert "error" not in site.client().sit().send("bet", bets={"1": 100})
    site.server.terminate()
    assert site.server.wait(30) == 0
