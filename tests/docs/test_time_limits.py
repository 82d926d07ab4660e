"""The manual gives the real limits on waits, which the tests of running sites stretch."""

import pytest

from casino.integration.webhooks.posting import TIME_LIMIT_SECONDS
from casino.serving.bridges import SILENT_SECONDS
from ledger import clock
from ledger.waiting import LONGEST_SECONDS
from tables.writing.heartbeat import CLOCKS_STOPPED_AFTER, INTERVAL_SECONDS
from tables.writing.writer_link import ANSWER_SECONDS
from tables.writing.writer_process import SILENT_AFTER_BEATS
from tests.support.site import ROOT

NAMED_WITHIN_SECONDS = CLOCKS_STOPPED_AFTER // clock.SECOND


@pytest.mark.parametrize(
    ("page", "promise"),
    [
        ("operate/failures.md", f"Its requests get a 503 after {SILENT_SECONDS} seconds"),
        ("operate/failures.md", f"After {LONGEST_SECONDS} seconds they get a 503"),
        ("operate/failures.md", f"Within about {NAMED_WITHIN_SECONDS} seconds, even on an idle"),
        ("integrate/operator-api.md", f"2xx status within {TIME_LIMIT_SECONDS:g} seconds"),
    ],
)
def test_the_manual_gives_the_limit(page, promise):
    assert promise in " ".join((ROOT / "docs" / page).read_text().split())


def test_a_silent_process_is_named_in_the_time_that_the_manual_gives():
    assert max(ANSWER_SECONDS, SILENT_AFTER_BEATS * INTERVAL_SECONDS) <= NAMED_WITHIN_SECONDS


def test_the_writer_gives_up_on_a_locked_row_before_anyone_gives_up_on_the_writer():
    """Otherwise, a command that got a 503 could still be made."""
    assert LONGEST_SECONDS < ANSWER_SECONDS
