"""Real transactions that race the feed. The functions run through `Site.python`, on PostgreSQL."""

import json
import multiprocessing
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from django.db import OperationalError, connection, transaction

from casino.integration.feed import reading
from ledger import feed, sql
from ledger.models import NewFeedItem
from ledger.work import Work
from tables.models import Round
from tests.support.gambler import Gambler
from tests.support.services import until


def rounds_after(cursor, limit=100):
    page = reading.read_page(cursor, limit)
    return [json.loads(item.json)["data"]["id"] for item in page.items], page.next


def first_reader_during_a_batch():
    """A batch finds no reader, and one then comes before the batch has committed."""
    gambler, write = Gambler(), Work.flush
    decided, may_commit = threading.Event(), threading.Event()

    def write_late(self):
        if self.writes.rows.get(Round):
            decided.set()
            may_commit.wait(30)
        write(self)

    def switch_on():
        feed.add_reader("test")
        return Round.objects.count()

    Work.flush = write_late
    with ThreadPoolExecutor() as threads:
        threads.submit(gambler.play_round)
        assert decided.wait(30)
        switched = threads.submit(switch_on)
        waiting = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
        until(lambda: switched.done() or sql.select(waiting))
        may_commit.set()
    Work.flush = write
    return {"ended_before_the_reader": switched.result(), "items": NewFeedItem.objects.count()}


def slow_commit_overtaken():
    """The first round to write its item is the last to commit."""
    slow, quick, cursor = Gambler(), Gambler(), reading.latest_cursor()
    written, may_commit = threading.Event(), threading.Event()

    def play_slowly():
        with transaction.atomic():
            round_id = slow.play_round()
            written.set()
            may_commit.wait(30)
        return round_id

    with ThreadPoolExecutor() as threads:
        slow_round = threads.submit(play_slowly)
        assert written.wait(30)
        quick_round = quick.play_round()
        first_page, cursor = rounds_after(cursor)
        may_commit.set()
    second_page, cursor = rounds_after(cursor)
    return {
        "played": [[quick_round], [slow_round.result()], []],
        "read": [first_page, second_page, rounds_after(cursor)[0]],
    }


def _play(gambler, rounds):
    chance = random.Random(gambler.id)
    for _ in range(rounds):
        with transaction.atomic():
            gambler.play_round(100)
            time.sleep(chance.random() / 30)
            transaction.set_rollback(chance.random() < 0.2)


def many_at_once(writers=4, readers=3, rounds=12):
    """Processes commit or roll back after random delays, while each reader numbers for itself."""
    gamblers, start = [Gambler() for _ in range(writers)], reading.latest_cursor()
    earlier, finished = list(Round.objects.values_list("id", flat=True)), threading.Event()
    connection.close()
    fork = multiprocessing.get_context("fork")
    processes = [fork.Process(target=_play, args=(gambler, rounds)) for gambler in gamblers]
    for process in processes:
        process.start()

    def follow():
        seen, cursor = [], start
        while True:
            was_finished = finished.wait(0.005)
            try:
                page, cursor = rounds_after(cursor, 3)
            except OperationalError:
                continue  # The API would answer `unavailable`, and a client would ask again.
            seen += page
            if was_finished and not page:
                return seen

    with ThreadPoolExecutor() as threads:
        followers = [threads.submit(follow) for _ in range(readers)]
        for process in processes:
            process.join()
        finished.set()
    return {
        "exits": [process.exitcode for process in processes],
        "played": list(Round.objects.exclude(id__in=earlier).values_list("id", flat=True)),
        "read": [follower.result() for follower in followers],
    }


def main():
    races = (first_reader_during_a_batch, slow_commit_overtaken, many_at_once)
    print(json.dumps({race.__name__: race() for race in races}))
