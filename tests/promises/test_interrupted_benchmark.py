"""A benchmark that is interrupted leaves nothing behind."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.services import descendants, kill_tree, program
from tests.support.site import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.sqlite_only]


def test_sigterm_ends_its_servers_and_deletes_its_sites():
    program("initdb", "postgresql")
    command = [sys.executable, "-m", "benchmarks", "start", "--only", "postgresql"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # PostgreSQL may run as another user.
        options = {"cwd": ROOT, "env": os.environ | {"TMPDIR": folder}, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, **options) as benchmark:
            try:
                assert b"growing" in benchmark.stderr.readline()
                [pid_file] = Path(folder).glob("*/*/cluster/postmaster.pid")
                postgresql = int(pid_file.read_text().split()[0])
                assert postgresql in descendants(benchmark.pid)
                benchmark.terminate()
                status = benchmark.wait(60)
            finally:
                kill_tree(benchmark)
        with pytest.raises(ProcessLookupError):
            os.kill(postgresql, signal.SIGQUIT)  # If it is still there, this ends it.
        assert (status, list(Path(folder).iterdir())) == (128 + signal.SIGTERM, [])
