import json
from concurrent.futures import ThreadPoolExecutor

from tests.support.soak import soak


def test_a_thousand_deadlines_that_fall_together_are_each_acted_on_once(either):
    found = json.loads(either.site.python("from tests.support.deadlines import main; main(1000)"))
    assert found["acted_on"] >= 1000
    assert (found["most_times"], found["early"], found["unsettled"]) == (1, 0, 0)


def test_kills_in_mid_play_lose_and_double_nothing_and_a_rollback_is_noticed(either):
    with ThreadPoolExecutor() as thread:  # Playwright may hold this thread's event loop.
        report = thread.submit(soak, either, kills=3, seed=21, rollbacks=1).result()
    assert report.kills.total() == 3
    assert report.resent > 0
    assert len(report.answered) > 30
    assert (report.lost, report.doubled_or_unanswered) == (0, 0)
    assert (report.restores_recorded, report.seeds_played_again) == (1, 0)
