"""A reader of the feed misses and repeats nothing, in whatever order PostgreSQL commits."""

import json

import pytest

from tests.support.live import StackedSite
from tests.support.stacks import stack


@pytest.fixture(scope="module")
def races(tmp_path_factory):
    with stack(tmp_path_factory.mktemp("feed"), full=True, make_site=StackedSite) as running:
        running.site.run("game", "classic", "shuffle_seconds=0")
        return json.loads(running.site.python("from tests.support.feed_races import main; main()"))


def test_the_first_reader_waits_for_a_batch_that_found_none(races):
    assert races["first_reader_during_a_batch"] == {"ended_before_the_reader": 1, "items": 0}


def test_a_round_that_commits_after_a_later_one_is_not_passed_by(races):
    race = races["slow_commit_overtaken"]
    assert race["read"] == race["played"]


def test_readers_agree_on_every_round_while_several_processes_commit(races):
    race = races["many_at_once"]
    assert set(race["exits"]) == {0}
    first, *others = race["read"]
    assert len(first) > 20
    assert sorted(first) == sorted(race["played"])
    assert others == [first, first]
