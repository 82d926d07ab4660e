"""Requests that overlap on PostgreSQL. `main` runs through `Site.python`, for real commits."""

import json
from concurrent.futures import ThreadPoolExecutor, wait
from unittest.mock import patch

from django.db import connection

from casino.accounts.access import closing, sign_ins
from casino.models import DailyResult
from casino.website import daily_ten
from ledger import clock
from tables.coaching import course
from tables.writing.players import enrol
from tables.writing.unit import unit_of_work

_WAITS_FOR_US = "SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"


def _meanwhile(threads, action, *arguments):
    """Lets an action run until it ends, or waits for a lock that this thread holds."""
    other = threads.submit(action, *arguments)
    with connection.cursor() as cursor:
        while not wait([other], timeout=0.01).done:
            cursor.execute(_WAITS_FOR_US)
            if cursor.fetchone():
                break
    return other


def _two_answers(threads):
    player, hand = enrol().pk, daily_ten.hands_of(clock.today())[0]
    right, wrong, *_ = daily_ten.question_of(hand)[1].advice.values
    with unit_of_work():
        daily_ten.answer(player, hand, wrong)
        second = _meanwhile(threads, daily_ten.answer, player, hand, right)
    second.result()
    hand.refresh_from_db()
    moves = DailyResult.objects.get(player=player).moves
    return {"kept the first": moves == [wrong], "answered": hand.answered, "right": hand.right}


def _result_while_closing(threads):
    player, result, sent = enrol(), course.Result("values", 1, 1, 1), []

    def send(_player):
        sent.append(_meanwhile(threads, course.keep, player.pk, result))

    # Sign-ins end in mid-closing, just before the account is marked inactive.
    with patch.object(sign_ins, "end_all", send):
        closing.close(player)
    sent[0].result()
    return course.results_of(player.pk)


def main():
    with ThreadPoolExecutor(1) as threads:
        print(json.dumps([_two_answers(threads), _result_while_closing(threads)]))
