from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.clock_steps import OFFSETS, TURN_SECONDS, steppable_site
from tests.support.soak import soak
from tests.support.stacks import stack


@pytest.mark.parametrize("full", [False, True], ids=["embedded", "full"])
def test_play_and_clocks_go_on_as_the_clock_jumps_and_is_corrected(tmp_path, full):
    with stack(tmp_path, full=full, make_site=steppable_site) as running:
        running.start()
        with ThreadPoolExecutor() as thread:  # Playwright may hold this thread's event loop.
            report = thread.submit(soak, running, 0, seed=21, clock_steps=len(OFFSETS)).result()
        assert running.query("""SELECT 1 FROM ledger_event WHERE payload LIKE '%"ahead":%'""")
    assert len(report.absent_turn_seconds) == len(OFFSETS)
    assert min(report.absent_turn_seconds) >= TURN_SECONDS
    assert (report.lost, report.doubled_or_unanswered) == (0, 0)
