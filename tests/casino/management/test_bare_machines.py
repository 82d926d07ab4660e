"""Commands on a machine that lacks what most have, as a locked-down container does."""

import subprocess

import pytest

from tests.support.services import MissingProgramError, program
from tests.support.site import CASINO, Site

pytestmark = pytest.mark.slow


def in_namespace(*options):
    command = [program("unshare", "util-linux"), *options]
    if subprocess.run([*command, "true"], capture_output=True).returncode:
        raise MissingProgramError("this system does not let a user make namespaces")
    return [*command, *CASINO]


def test_work_is_shared_among_processes_without_shared_memory(tmp_path):
    script = 'mount -t tmpfs -o ro none /dev/shm && exec "$@"'
    site = Site(tmp_path, in_namespace("--map-root-user", "--mount", "sh", "-c", script, "sh"))
    code = "from ledger.processes import in_parallel; print(*in_parallel(abs, [-2, -1], 2))"
    assert site.python(code) == "2 1\n"


def test_a_user_without_a_home_needs_only_a_data_folder(tmp_path):
    site = Site(tmp_path, in_namespace("--map-user=54321", "--map-group=54321"))
    site.environment = {"CASINO_DATA_DIR": str(tmp_path / "data")}
    site.run("check")
    site.environment["CASINO_DATA_DIR"] = "~/casino"
    done = site.attempt("check")
    assert (done.returncode, "no home folder, so set CASINO_DATA_DIR" in done.stderr) == (2, True)
