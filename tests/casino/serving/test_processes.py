import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.live import hear
from tests.support.parts import KINDS, has_ended, parts_of
from tests.support.services import descendants, program, until
from tests.support.site import Site

NOT_FORKED = """
from casino.management.cli import main
from casino.serving import supervisor
supervisor.START_METHOD = "spawn"
if __name__ == "__main__":
    main()
"""
# Windows' wait runs the handler of Ctrl-C and then raises, where other systems would wait again.
WAITS_LIKE_WINDOWS = """
import signal
from casino.management.cli import main
from casino.serving import supervisor
def wait(handles):
    signal.raise_signal(signal.SIGINT)
    raise InterruptedError(4, "Interrupted function call")
supervisor.wait = wait
main()
"""


@pytest.fixture(scope="module")
def site(make_site):
    return make_site(CASINO_METRICS_TOKEN="sesame")


@pytest.fixture
def run_as(site, monkeypatch):
    """Until the test ends, the site's `casino` is this command."""
    return lambda *command: monkeypatch.setattr(site, "command", command)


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


def test_a_system_that_cannot_fork_runs_the_same_processes(site, run_as):
    (launcher := site.folder / "not_forked.py").write_text(NOT_FORKED)
    player = site.client()
    run_as(sys.executable, str(launcher))
    started(site)
    assert "error" not in player.sit().send("bet", bets={"1": 100})
    site.server.terminate()
    assert site.server.wait(30) == 0


def test_ctrl_c_on_windows_is_an_ordinary_stop(site, run_as):
    run_as(sys.executable, "-c", WAITS_LIKE_WINDOWS)
    assert site.spawn("serve", "--port", site.port).wait(60) == 0
    assert site.log.endswith("Stopped.\n")


@pytest.mark.slow
@pytest.mark.parametrize("command", ["serve --port 0", "worker", "migrate"])
def test_the_first_process_of_a_container_obeys_sigterm_while_it_starts(tmp_path, command):
    # A database that never answers holds the command in its start-up.
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        site = Site(
            tmp_path,
            DATABASE_URL=f"postgresql://casino@{address}/casino?connect_timeout=100",
            REDIS_URL=f"redis://{address}",
        )
        site.command = (*unshared("--pid", "--fork"), *site.command)
        try:
            container = site.spawn(*command.split())
            with silent.accept()[0]:
                os.kill(descendants(container.pid)[0], signal.SIGTERM)
                assert container.wait(60) == 128 + signal.SIGTERM
        finally:
            site.stop()


def unshared(*options):
    """The start of a command that runs in namespaces of its own, which needs no root."""
    command = [program("unshare", "util-linux"), "--map-root-user", *options]
    if refusal := subprocess.run([*command, "true"], capture_output=True, text=True).stderr:
        pytest.skip(f"This system must allow user namespaces: {refusal}")
    return command


def test_the_temporary_folder_matters_to_neither_play_nor_metrics(site, run_as, monkeypatch):
    (small := site.folder / "small").mkdir()
    mount = f'mount -t tmpfs -o size=256k tmpfs {small} && TMPDIR={small} exec "$@"'
    player = site.client()
    run_as(*unshared("--mount"), "sh", "-c", mount, "-", *site.command)
    monkeypatch.setitem(site.environment, "PROMETHEUS_MULTIPROC_DIR", str(small))
    started(site)
    inside = Path(f"/proc/{site.server.pid}/root{small}")
    try:
        assert not list(inside.iterdir())  # So there is nothing to clean, or to leave behind.
        with pytest.raises(OSError, match="No space left"):
            (inside / "filler").write_bytes(bytes(2**20))
        with player.sit().socket() as watching:
            hear(watching)
            assert "error" not in player.send("bet", bets={"1": 100})
            token = {"Authorization": "Bearer sesame"}
            text = player.http.get(f"{site.url}/metrics", headers=token, timeout=30).text
        assert 'casino_commands_total{result="accepted"} 1.0' in text
        assert "casino_sockets 1.0" in text
    finally:
        site.stop()
