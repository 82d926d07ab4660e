"""Transfers on PostgreSQL, sent to two real web processes."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.live import Client, StackedSite, hear
from tests.support.services import kill_tree, until
from tests.support.stacks import stack

SET_UP = """
from casino.integration import keys, players
from tables.writing.players import issue_token
print(keys.make("shop", ["transfers"]), issue_token(players.make("seated")))
for number in range(40):
    players.make(f"p{number}")
"""


class Shop:
    def __init__(self, running):
        self.running = running
        self.key, self.seated_token = running.site.python(SET_UP).split()

    def call(self, turn, method, path, body=None):
        """Sends the request again until it has a final answer, as the docs tell a program to."""
        client = Client(list(self.running.web)[turn % 2], "")
        client.headers = {"Authorization": f"Bearer {self.key}"}

        def final():
            response = client.call(method, f"operator/{path}", body)
            assert response.status_code != 500, self.running.site.log
            return response.status_code not in (429, 503) and response.json()

        return until(final)

    def move(self, turn, player, id, amount):
        body = {"id": id, "amount": amount}
        return self.call(turn, "POST", f"players/{player}/transfers", body)

    def at_once(self, transfers):
        with ThreadPoolExecutor(6) as threads:
            return list(threads.map(lambda n: self.move(n, *transfers[n]), range(len(transfers))))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with stack(tmp_path_factory.mktemp("full"), full=True, make_site=StackedSite) as running:
        running.start(web=2, workers=0)
        yield Shop(running)


def outcomes(answers):
    return Counter(each["error"]["code"] if "error" in each else "made" for each in answers)


def test_copies_that_race_move_chips_once(shop):
    answers = shop.at_once([("p0", f"copy {n // 6}", 100) for n in range(60)])
    assert all(answer == answers[n - n % 6] for n, answer in enumerate(answers))
    assert max(answer["balance"] for answer in answers) == 1000


def test_an_id_that_races_to_two_players_reaches_one(shop):
    answers = shop.at_once([(f"p{1 + n % 6}", f"shared {n // 6}", 100) for n in range(90)])
    assert outcomes(answers) == {"made": 15, "id_reused": 75}


def test_different_transfers_that_race_to_one_wallet_are_both_made(shop):
    answers = shop.at_once([(f"p{10 + n // 2}", f"first {n}", 100) for n in range(40)])
    assert Counter(answer["balance"] for answer in answers) == {100: 20, 200: 20}


def test_withdrawals_that_race_cannot_overdraw(shop):
    shop.move(0, "p7", "fill", 1000)
    answers = shop.at_once([("p7", f"take {n}", -300) for n in range(12)])
    assert outcomes(answers) == {"made": 3, "insufficient_funds": 9}


def test_an_open_table_sees_the_new_balance(shop):
    with Client(shop.running.site.port, shop.seated_token).sit().socket() as socket:
        assert hear(socket)["view"]["you"]["balance"] == 0
        shop.move(1, "seated", "at the table", 2500)
        hear(socket, lambda message: message["view"]["you"]["balance"] == 2500)


def test_kills_lose_and_double_nothing(shop):
    running, killing, answers = shop.running, True, {}

    def send(turn):
        count = 0
        while killing:
            count += 1
            answer = shop.move(turn, f"p{30 + turn}", f"kill-{turn}-{count}", 100)
            assert answer["balance"] == 100 * count
            answers[answer["id"]] = answer

    def after_more_answers():
        wanted = len(answers) + 12
        until(lambda: len(answers) > wanted or any(sender.done() for sender in senders))

    with ThreadPoolExecutor(4) as threads:
        senders = [threads.submit(send, turn) for turn in range(4)]
        try:
            after_more_answers()
            kill_tree(running.web[running.site.port])
            running.web[running.site.port] = running.site.serve()
            after_more_answers()
            running.postgresql.kill()
            running.postgresql.start()
            after_more_answers()
        finally:
            killing = False
    assert [sender.exception() for sender in senders] == [None] * 4
    for id in list(answers)[::10]:
        assert shop.call(0, "GET", f"transfers/{id}") == answers[id]
    query = (
        "SELECT sum(balance) FROM ledger_wallet JOIN integration_outsideplayer USING (player_id)"
        " WHERE outside_id LIKE 'p3_'"
    )
    assert running.query(query) == [(100 * len(answers),)]
    assert "Transfers have moved" in running.site.run("audit")


def test_many_callers_with_transfers_for_one_player_all_queue(shop):
    def move(number):
        client = Client(list(shop.running.web)[number % 2], shop.key, "Bearer")
        body = {"id": f"queued {number}", "amount": 1}
        return client.call("POST", "operator/players/p39/transfers", body).status_code

    with ThreadPoolExecutor(16) as callers:
        assert Counter(callers.map(move, range(160))) == {200: 160}
