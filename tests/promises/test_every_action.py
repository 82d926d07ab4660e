"""Whatever writes an event has the same guarantees, since it goes through one unit of work."""

import json
import signal

import pytest

from tests.support.actions import ACTIONS, RACERS

pytestmark = pytest.mark.postgresql_too


@pytest.fixture(scope="module")
def found(make_site):
    site = make_site()
    site.run("migrate", "--skip-checks")
    return json.loads(site.python("from tests.support.actions import main; main()"))


@pytest.mark.parametrize("name", ACTIONS)
def test_a_repeat_a_race_a_kill_and_a_rollback(found, name):
    action = ACTIONS[name]
    assert found[name] == {
        "repeat": {
            "written": 1,
            "feed": [action.feed_item] if action.feed_item else [],
            "announced": [action.changes_a_table, False],
        },
        "race": {"exits": [0] * RACERS, "written": 1},
        "kill": {"exits": [-signal.SIGKILL], "written": [0, 1]},
        "rollback": {"restores": 1},
    }


@pytest.mark.postgresql_only
def test_overlapping_daily_answers_count_once_and_no_course_result_outlives_a_closing(make_site):
    site = make_site()
    answers, left = json.loads(site.python("from tests.support.training_races import main; main()"))
    assert answers == {"kept the first": True, "answered": 1, "right": 0}
    assert left == []
