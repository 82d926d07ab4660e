import os
import signal
import subprocess
import sys
from concurrent.futures import BrokenExecutor
from contextlib import closing

import pytest

from ledger.processes import Pool
from tests.support.parts import has_ended
from tests.support.site import ROOT, Site

pytestmark = pytest.mark.slow


def test_closing_a_pool_ends_work_that_would_never_finish():
    with closing(Pool(1)) as pool:
        child = pool.submit(os.getpid).result()
        pool.submit(signal.pause)
    assert has_ended(child)


def test_a_child_outlives_ctrl_c_which_is_for_its_owner():
    with closing(Pool(1)) as pool:
        child = pool.submit(os.getpid).result()
        os.kill(child, signal.SIGINT)
        assert pool.submit(os.getpid).result() == child


@pytest.mark.slow
def test_a_childs_error_is_raised_with_its_traceback_and_so_is_its_death():
    with closing(Pool(1)) as pool:
        with pytest.raises(ValueError, match="twenty-one") as raised:
            pool.submit(int, "twenty-one").result()
        assert "Traceback" in str(raised.value.__cause__)
        with pytest.raises(TypeError, match="pickle"):
            pool.submit(memoryview, b"").result()
        for _ in range(2):
            with pytest.raises(BrokenExecutor):
                pool.submit(os._exit, 1).result()


@pytest.mark.slow
def test_a_pool_that_is_left_open_does_not_keep_its_owner_from_ending():
    code = "from ledger.processes import Pool; (pool := Pool(1)).submit(abs, 1).result()"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True, timeout=60)


def test_a_child_imports_nothing_from_the_working_directory(tmp_path):
    (tmp_path / "multiprocessing.py").write_text("raise SystemExit('imported')")
    code = "from casino.proof.parallel import in_child; print(in_child(abs, -21))"
    assert Site(tmp_path).python(code).strip() == "21"
