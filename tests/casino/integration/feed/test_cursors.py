"""A cursor either goes on exactly where it stopped, or is refused with a way on."""

import pytest

from casino.integration.feed import numbering, reading
from casino.tidying import tasks
from ledger import clock, feed
from ledger.models import FeedItem, NewFeedItem
from tables.models import Heartbeat
from tables.writing import heartbeat, operating
from tests.support.gambler import Gambler


def happen(*names, days_ago=0):
    for name in names:
        feed.publish("alarm.raised", clock.now() - days_ago * clock.DAY, {"kind": str(name)})


def names(items):
    return [item["data"].get("kind", item["type"]) for item in items]


def tidy():
    heartbeat.beat()
    Heartbeat.objects.update(up_since=0)
    tasks.tidy_logs()
    tasks.tidy()


def test_pages_follow_one_another_and_an_empty_one_keeps_its_place(reader):
    happen(*"abcde")
    pages = [names(reader.new(limit=2)) for _ in range(5)]
    assert pages == [["a", "b"], ["c", "d"], ["e"], [], []]
    happen("f")
    reader.cursor = f" {reader.cursor.upper()}\n"
    assert names(reader.new()) == ["f"]
    assert names(reader.get(after="", limit="").json()["results"]) == list("abcdef")


def test_a_backlog_longer_than_a_step_of_numbering_comes_whole(reader):
    count = numbering.ITEMS_PER_STEP + 5
    happen(*range(count))
    assert names(reader.new(limit=1000) + reader.new()) == [str(n) for n in range(count)]


def test_a_webhook_starts_from_now_and_may_stop_at_any_item(reader):
    happen("a")
    start = reading.latest_cursor()
    happen("b", "c")
    b, c = reading.read_page(start).items
    assert reading.read_page(b.cursor).items == [c]


@pytest.mark.parametrize("limit", ["0", "1001", "-1", "ten", "1.5", "²", "9" * 5000])
def test_a_limit_out_of_bounds_is_refused(reader, limit):
    response = reader.get(limit=limit)
    assert response.status_code == 400
    assert "from 1 to 1000" in response.json()["error"]["message"]


@pytest.mark.parametrize(
    ("cursor", "words"),
    [
        ("17", "not a cursor"),
        ("\0", "not a cursor"),
        ("00000000-0-" + "9" * 30, "not a cursor"),
        ("00000000-0-0", "another site"),
    ],
)
def test_what_is_no_cursor_of_this_site_is_refused(reader, cursor, words):
    response = reader.get(after=cursor)
    assert (response.status_code, response.json()["error"]["code"]) == (400, "bad_input")
    assert words in response.json()["error"]["message"]


def test_only_a_reader_that_missed_something_is_too_old(new_reader):
    idle, late = new_reader(), new_reader()
    happen("a", "b", days_ago=31)
    assert names(late.new(limit=1) + idle.new()) == ["a", "a", "b"]
    tidy()
    assert not FeedItem.objects.exists()
    assert idle.new() == []
    assert late.get(after=late.cursor).json()["error"]["code"] == "cursor_expired"
    happen("c", days_ago=29)
    tidy()
    assert late.refusal() == "cursor_expired"
    assert names(late.new()) == names(idle.new()) == names(idle.get().json()["results"]) == ["c"]


def test_items_that_no_one_reads_are_tidied_too(reader):
    happen("a", days_ago=31)
    tidy()
    assert (NewFeedItem.objects.count(), FeedItem.objects.count()) == (0, 0)
    assert reader.refusal() == "cursor_expired"


def test_a_gap_left_by_a_wrong_clock_is_never_passed_in_silence(reader):
    happen("a")
    happen("b", days_ago=31)
    happen("c")
    tidy()
    assert names(reader.new()) == ["a"]
    assert reader.refusal() == "cursor_expired"
    assert names(reader.new()) == ["c"]


def test_a_cursor_from_before_a_restore_is_refused_once(reader):
    happen("a", "b")
    reader.new(limit=1)
    operating.record_restore("From a backup")
    assert reader.refusal() == "cursor_restored"
    assert reader.told()[:2] == [("alarm.raised", {"kind": "b"}), ("site.restored", {"number": 1})]


def test_a_reader_ahead_of_a_database_that_went_back_misses_nothing(reader, undone):
    gambler = Gambler()
    happen("a")
    reader.new()
    happen("waiting")
    with undone():
        gambler.play_round()
        seen = reader.new()
    assert reader.refusal() == "cursor_restored"
    again = reader.new()
    assert names(again) == ["waiting", "site.restored", "database_went_back"]
    assert again[0] == seen[0]


@pytest.mark.parametrize("later", ["", "xy"])
def test_a_loss_that_no_event_shows_is_noticed_by_the_cursor(reader, undone, later):
    with undone():
        happen("lost")
        reader.new()
    happen(*later)
    assert reader.refusal() == "cursor_restored"
    assert names(reader.new()) == list(later)
