import base64
import json
import socket
import threading
import time
from email.utils import formatdate
from itertools import pairwise

import aiohttp
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from casino.console.alarms import raised
from casino.integration.feed import numbering, reading
from casino.integration.models import Delivery, Webhook
from casino.integration.webhooks import courier, posting, retrying
from ledger import clock
from ledger.models import FeedItem
from tables.models import Casino
from tests.support.services import free_port
from tests.support.webhook_receiver import PATH


def step_until(sender, done):
    for _ in range(5000):
        sender.step()
        if done():
            return
    pytest.fail("It never happened.")


def alarms():
    return [alarm.kind for alarm in raised()]


def test_each_item_is_posted_once_signed_and_over_a_kept_connection(receiver, sender, publish):
    for _ in range(3):
        publish()
        sender.take_turn()
    items = reading.read_page(None).items
    assert [post.body for post in receiver.posts] == [item.json for item in items]
    assert [post.headers["webhook-id"] for post in receiver.posts] == receiver.ids()
    assert len({(post.connection, post.path) for post in receiver.posts}) == 1
    assert receiver.posts[0].path == PATH
    assert set(Delivery.objects.values_list("state", "attempts")) == {("delivered", 1)}
    with CaptureQueriesContext(connection) as idle:
        sender.take_turn()
    assert not [query for query in idle if query["sql"].startswith(("UPDATE", "INSERT"))]


@pytest.mark.sqlite_only
def test_a_backlog_is_sent_over_a_bounded_number_of_connections(receiver, sender, publish):
    publish(count := courier.MOST_QUEUED + 100)
    sender.take_turn()
    assert len(set(receiver.ids())) == len(receiver.posts) == count
    assert len({post.connection for post in receiver.posts}) <= courier.MOST_AT_ONCE


@pytest.mark.sqlite_only
@pytest.mark.slow
def test_a_receiver_that_takes_one_at_a_time_is_not_sent_a_crowd(
    receiver, sender, publish, monkeypatch
):
    monkeypatch.setattr(courier, "LONGEST_WAIT_SECONDS", 0.01)
    turn, waiting = threading.Lock(), []

    def answer(item):
        with turn:
            waiting.append(len(receiver.posts) - len(waiting))
            time.sleep(0.004)
        return 204

    receiver.answer = answer
    publish(100)
    sender.take_turn()
    assert len(receiver.posts) == len(receiver.taken) == 100
    assert max(waiting) < courier.MOST_AT_ONCE // 2


@pytest.mark.parametrize(
    ("seconds", "hands", "settled"),
    [(0.3, 1, 8), (3, 1, 2), (7, 1, 1), (1, 8, 24), (0.05, 64, 64), (3, 64, 64), (7, 64, 64)],
)
def test_the_pace_settles_where_the_receiver_keeps_up(seconds, hands, settled):
    pace = courier.Pace()
    for _ in range(30):
        for place in range(1, pace.at_once + 1):
            took = seconds * max(place / hands, 1)
            late = "It did not answer" if took > posting.TIME_LIMIT_SECONDS else ""
            pace.adjust(posting.Outcome(0, late), min(took, 10), place, more_wait=True)
    assert pace.at_once == settled


def test_the_pace_of_a_very_slow_receiver_recovers_from_an_outage():
    pace = courier.Pace()
    for _ in range(10):
        pace.adjust(posting.Outcome(0, "It answered 503", unavailable=True), 0.1, 1, True)
    assert pace.at_once == 1
    for _ in range(200):
        pace.adjust(posting.Outcome(0), 7, pace.at_once, more_wait=True)
    assert pace.at_once == courier.MOST_AT_ONCE


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("typed", "sent"),
    [("p%40ss", b"p@ss"), ("5€", "5€".encode()), ("5%E2%82%AC", "5€".encode()), ("é", b"\xe9")],
)
def test_a_password_in_the_address_is_sent_as_basic_authentication(
    receiver, sender, publish, command, typed, sent
):
    command("--move", Webhook.objects.get().pk, receiver.url.replace("//", f"//ann:{typed}@"))
    publish()
    sender.take_turn()
    assert base64.b64decode(receiver.posts[0].headers["authorization"][6:]) == b"ann:" + sent


@pytest.mark.sqlite_only
@pytest.mark.parametrize("path", ["/a%3Ab%2fc/../%7E;x?sig=a%2Fb%3A%3d+%20&&[]=|", "/?a", "/é?é"])
def test_the_address_is_posted_to_as_it_was_typed(receiver, sender, publish, command, path):
    command("--move", Webhook.objects.get().pk, receiver.origin + path)
    publish()
    sender.take_turn()
    assert receiver.posts[0].path == path.replace("é", "%C3%A9")


@pytest.mark.sqlite_only
@pytest.mark.parametrize(("seconds", "as_date"), [(120, False), (120, True), (7200, False)])
def test_nothing_is_posted_before_retry_after(
    receiver, new_sender, publish, wait, seconds, as_date
):
    date = formatdate(clock.now() / clock.SECOND + seconds, usegmt=True)
    receiver.answer = lambda item: 429
    receiver.headers["Retry-After"] = date if as_date else str(seconds)
    publish(20)
    new_sender().take_turn()
    receiver.answer = lambda item: 204
    wait((seconds - 2) * clock.SECOND)
    (restarted := new_sender()).take_turn()
    assert len(receiver.posts) <= courier.FIRST_AT_ONCE
    assert not receiver.taken
    wait(3 * clock.SECOND)
    restarted.take_turn()
    assert len(receiver.taken) == 20 + len(alarms())
    assert len(alarms()) <= 1
    assert alarms() or seconds == 120


@pytest.mark.parametrize("text", ["soon", "-5", "nan", "inf", "Mon, 01 Jan 99999 00:00:00 GMT"])
def test_a_senseless_retry_after_is_ignored(receiver, sender, publish, wait, text):
    receiver.answer, receiver.headers["Retry-After"] = lambda item: 503, text
    publish()
    for _ in range(2):
        sender.take_turn()
        wait(retrying.FIRST_RETRY)
    assert len(receiver.posts) == 2


def test_410_stops_it_with_one_alarm_until_the_address_is_given_again(
    receiver, sender, publish, wait, command
):
    receiver.answer = lambda item: 410
    publish(20)
    for _ in range(3):
        sender.take_turn()
        wait(clock.DAY)
    assert len(receiver.posts) <= courier.FIRST_AT_ONCE
    assert (alarms(), Webhook.objects.get().state) == (["webhook_down"], "stopped")
    receiver.answer = lambda item: 204
    assert command(receiver.url) == receiver.secret
    sender.take_turn()
    assert (len(receiver.taken), Webhook.objects.get().state) == (21, "working")


def test_items_that_failed_together_are_not_retried_together(receiver, sender, publish):
    receiver.answer = lambda item: 500
    publish(30)
    sender.take_turn()
    assert len({row.due_at - row.tried_at for row in Delivery.objects.all()}) > 2


@pytest.mark.sqlite_only
@pytest.mark.parametrize("status", [307, 400, 500])
def test_a_failure_is_retried_soon_and_then_less_often(receiver, sender, publish, wait, status):
    receiver.answer = lambda item: status
    publish()
    tried = []
    for second in range(25):
        sender.take_turn()
        tried += [second] * (len(receiver.posts) - len(tried))
        wait(clock.SECOND)
    assert len(tried) == 4
    first, second, third = (later - earlier for earlier, later in pairwise(tried))
    assert (first, second in (5, 6), 9 <= third <= 12) == (3, True, True)
    assert len({(post.path, post.headers["webhook-id"]) for post in receiver.posts}) == 1
    assert Delivery.objects.get().problem.startswith(f"It answered {status}")


@pytest.mark.sqlite_only
def test_dripping_headers_are_cut_off(receiver, sender, publish, monkeypatch):
    monkeypatch.setattr(posting, "TIME_LIMIT_SECONDS", 0.5)
    receiver.dripping = b"HTTP/1.1 200 OK\r\nX-Slow: "
    publish()
    sender.take_turn()
    assert Delivery.objects.values_list("state", "attempts").get() == ("waiting", 1)


def test_a_dripping_body_is_cut_off_and_its_status_counts(receiver, sender, publish, monkeypatch):
    """On the sender's clock, each read of the body takes a quarter of the time limit."""
    reads, read = [], aiohttp.StreamReader.readany
    monkeypatch.setattr(posting, "TIME_LIMIT_SECONDS", 4000)
    monkeypatch.setattr(posting.Loop, "time", lambda _: time.monotonic() + 1000 * len(reads))
    monkeypatch.setattr(aiohttp.StreamReader, "readany", lambda body: reads.append(1) or read(body))
    receiver.dripping = b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n"
    publish()
    step_until(sender, Delivery.objects.filter(attempts__gt=0).exists)
    assert Delivery.objects.values_list("state", "attempts").get() == ("delivered", 1)
    assert len(reads) >= 4


def test_a_receiver_that_hangs_holds_up_no_other(new_receiver, sender, publish):
    hanging, working = new_receiver(), new_receiver()
    hanging.answering.clear()
    for count in (20, 40):
        publish(20)
        step_until(sender, lambda count=count: len(working.taken) == count)
    assert not Delivery.objects.filter(webhook__origin=hanging.origin, attempts__gt=0)


def test_a_name_is_looked_up_on_a_thread_that_an_exit_does_not_wait_for(
    command, sender, publish, monkeypatch
):
    daemons = []

    def not_found(*arguments, **options):
        daemons.append(threading.current_thread().daemon)
        raise socket.gaierror(socket.EAI_NONAME, "No such name")

    monkeypatch.setattr(socket, "getaddrinfo", not_found)
    command(f"http://localhost:{free_port()}/")
    publish()
    sender.take_turn()
    assert (daemons, Webhook.objects.get().problem) == ([True], "Its name was not found")


@pytest.mark.sqlite_only
@pytest.mark.slow
def test_a_dead_receiver_raises_one_alarm_and_loses_nothing(
    receiver, sender, publish, wait, caplog
):
    receiver.answer = lambda item: 500
    publish(100)
    sender.take_turn()
    assert alarms() == []
    for _ in range(30):
        before = len(receiver.posts)
        wait(clock.HOUR)
        sender.take_turn()
        assert 0 < len(receiver.posts) - before <= 2 * courier.MOST_WHILE_DOWN
    assert (alarms(), Webhook.objects.get().state) == (["webhook_down"], "down")
    assert "s3cret" not in caplog.text + str(list(raised().values()))

    receiver.answer = lambda item: 204
    wait(retrying.LONGEST_REST)
    sender.take_turn()
    assert sorted(receiver.ids()) == sorted(FeedItem.objects.values_list("item_id", flat=True))
    assert (len(receiver.taken), Webhook.objects.get().state) == (101, "working")


@pytest.mark.slow
def test_rejected_items_hold_up_no_others_and_are_given_up(receiver, sender, publish, wait):
    receiver.answer = lambda item: 422 if item["data"]["kind"] == "bad" else 204
    publish(40, "bad")
    sender.take_turn()
    publish(3, "good")
    wait(retrying.FIRST_RETRY)
    sender.take_turn()
    assert len(receiver.taken) == 3
    publish(1, "good")
    sender.take_turn()
    for _ in range(retrying.MOST_REJECTIONS + 1):
        wait(clock.HOUR)
        sender.take_turn()
    assert Delivery.objects.filter(state="failed").count() == 40
    assert (alarms(), Webhook.objects.get().state) == (["webhook_missed_items"], "working")


def test_another_worker_takes_over_only_when_the_lease_ends(receiver, new_sender, publish, wait):
    first, second = new_sender(), new_sender()
    receiver.answering.clear()
    publish(10)
    step_until(first, lambda: len(receiver.posts) == courier.FIRST_AT_ONCE)
    assert not second.step()
    receiver.answering.set()
    wait(courier.LEASE)
    second.take_turn()
    assert len(set(receiver.ids())) == 10
    assert not first.step()
    assert set(Delivery.objects.values_list("state", "attempts")) == {("delivered", 1)}


def test_a_clock_that_is_set_back_strands_nothing(receiver, sender, publish, wait):
    receiver.answer = lambda item: 503
    publish(40)
    sender.take_turn()
    receiver.answer = lambda item: 204
    wait(-clock.DAY)
    sender.take_turn()
    sender.take_turn()
    assert len(receiver.taken) == 40


def test_items_that_expired_unsent_raise_an_alarm_and_the_rest_go_on(
    receiver, sender, publish, wait
):
    receiver.answer = lambda item: 500
    publish(1, "tried")
    sender.take_turn()
    publish(2, "old")
    numbering.number_some()
    FeedItem.objects.all().delete()
    publish(1, "new")
    receiver.answer = lambda item: 204
    wait(clock.MINUTE)
    sender.take_turn()
    sender.take_turn()
    assert {item["data"]["kind"] for item in receiver.taken} == {"new", "webhook_missed_items"}
    assert alarms() == ["webhook_missed_items"]
    assert Delivery.objects.get(state="failed").problem == "The item is no longer in the feed"


def test_a_cursor_from_before_a_restore_goes_on_without_loss(receiver, sender, publish):
    publish(1, "before")
    sender.take_turn()
    Casino.objects.update(last_restore=1)
    publish(1, "after")
    sender.take_turn()
    sender.take_turn()
    assert [json.loads(post.body)["data"]["kind"] for post in receiver.posts] == ["before", "after"]
    assert alarms() == []


def test_another_secret_key_sends_nothing_until_the_address_is_given_again(
    receiver, sender, publish, command, settings
):
    settings.SECRET_KEY = "another"
    publish()
    sender.take_turn()
    assert not receiver.posts
    assert "secret key has changed" in command("--list")
    receiver.secret = command("--move", Webhook.objects.get().pk, receiver.url)
    sender.take_turn()
    assert len(receiver.taken) == 1
