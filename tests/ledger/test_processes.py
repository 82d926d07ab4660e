import os
import signal
from contextlib import closing

from ledger.processes import Pool
from tests.support.parts import has_ended
from tests.support.site import Site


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


def test_a_child_imports_nothing_from_the_working_directory(tmp_path):
    (tmp_path / "multiprocessing.py").write_text("raise SystemExit('imported')")
    code = "from casino.proof.parallel import in_child; print(in_child(abs, -21))"
    assert Site(tmp_path).python(code).strip() == "21"
