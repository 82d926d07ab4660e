"""A row that an outside PostgreSQL session keeps locked holds up only what needs it.

No test here times anything. Had the others waited for the locked command, it would have been
answered first, and refused.
"""

import json
import select
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection

import psycopg
import pytest
import requests

from ledger import clock
from tables.writing.writer_process import LIMIT_PER_TABLE
from tests.support.live import Client, has_event, hear
from tests.support.services import until

STANDING_WIN = "TS 9H TD 8C"
FLOOD = 20  # More than there are threads of any kind.
LAST_HEARTBEAT = "SELECT beat_at FROM tables_pulse"


@contextmanager
def locked(full, rows):
    with psycopg.connect(full.postgresql.url("casino")) as outsider:
        assert outsider.execute(f"SELECT 1 FROM {rows} FOR UPDATE").fetchall()
        yield


def table_row(player):
    return f"tables_table WHERE id = '{player.view['table']}'"


def wallet_row(player):
    return f"ledger_wallet WHERE player_id = {player.get('me')['id']}"


def guest(site):
    """A player at their private table, who signs in as a browser does."""
    with requests.Session() as http:
        http.trust_env = False
        http.get(site.url)
        http.post(f"{site.url}/play", {"csrfmiddlewaretoken": http.cookies["csrftoken"]})
        player = Client(site.port, "")
        player.headers = {
            "Cookie": "; ".join(f"{cookie.name}={cookie.value}" for cookie in http.cookies),
            "Origin": site.url,
            "X-CSRFToken": http.cookies["csrftoken"],
        }
    return player.sit()


@pytest.fixture
def start():
    """Sends a request, and leaves its answer to be read later."""
    with ExitStack() as connections:

        def send(player, method, path, body=None, content_type="application/json"):
            http = HTTPConnection("127.0.0.1", player.port, timeout=30)
            connections.enter_context(closing(http))
            http.request(method, path, body, player.headers | {"Content-Type": content_type})
            return http

        yield send


def start_command(start, player, kind, **extra):
    path = f"/api/v1/tables/{player.view['table']}/commands"
    return start(player, "POST", path, json.dumps(player.command(kind, **extra)))


def answered(pending):
    return [http for http in pending if select.select([http.sock], [], [], 0)[0]]


def code_of(http):
    return json.load(http.getresponse()).get("error", {}).get("code")


@pytest.fixture(scope="module")
def others_are_served(full):
    by_token, by_cookie = full.site.client().sit(), guest(full.site)

    def check():
        for player in (by_token, by_cookie):
            player.look()
            assert "error" not in player.send("bet", bets={"1": 100})
            assert "error" not in player.send("bet", bets={})
        with by_token.socket() as socket:
            hear(socket)
            socket.send(json.dumps(by_token.command("bet", bets={"1": 200})))
            assert "error" not in hear(socket, lambda message: "id" in message)
        page = by_cookie.http.get(f"{full.site.url}/lobby", headers=by_cookie.headers, timeout=30)
        assert page.status_code == 200

    return check


@pytest.mark.parametrize("row", [table_row, wallet_row])
@pytest.mark.parametrize("by_cookie", [False, True])
def test_only_its_own_commands_wait_and_they_go_through_in_order(
    full, start, others_are_served, row, by_cookie
):
    stuck = guest(full.site) if by_cookie else full.site.client().sit()
    with stuck.socket(max_queue=None) as socket:
        hear(socket)
        with locked(full, row(stuck)):
            socket.send(json.dumps(stuck.command("bet", bets={"1": 700})))
            others_are_served()
            later = [start_command(start, stuck, "bet", bets={"1": 100}) for _ in range(FLOOD)]
            others_are_served()
            assert not answered(later)
            with pytest.raises(TimeoutError):
                socket.recv(timeout=0)
        first = hear(socket, lambda message: "id" in message)
    assert first["view"]["you"]["held"] == 700
    assert {code_of(http) for http in later} == {None}
    assert stuck.look()["you"]["held"] == 100


def test_the_wait_and_the_number_who_wait_are_bounded(full, start, others_are_served):
    stuck = full.site.client().sit()
    with locked(full, table_row(stuck)):
        pending = [start_command(start, stuck, "deal") for _ in range(LIMIT_PER_TABLE + FLOOD)]
        until(lambda: len(answered(pending)) >= FLOOD)
        others_are_served()
        assert len(answered(pending)) == FLOOD
        with full.site.impatient():
            assert {code_of(http) for http in pending} == {"unavailable"}
    assert "error" not in stuck.send("bet", bets={"1": 100})


@pytest.mark.parametrize("by_page", [False, True])
def test_requests_for_a_locked_wallet_leave_threads_for_others(
    full, start, others_are_served, by_page
):
    stuck = guest(full.site)
    request = ("PUT", "/api/v1/me/limits", '{"daily_stake": 5000}')
    if by_page:
        request = ("POST", "/account/limits", "daily_stake=50", "application/x-www-form-urlencoded")
    with locked(full, wallet_row(stuck)):
        pending = [start(stuck, *request) for _ in range(FLOOD)]
        others_are_served()
        until(lambda: len(answered(pending)) == FLOOD - 1)
    assert sorted(http.getresponse().status < 400 for http in pending)[-2:] == [False, True]
    assert stuck.get("me/limits")["daily_stake"] == 5000


def test_a_locked_table_that_has_missed_a_change_is_shown_as_it_stands(full):
    full.site.run("game", "changing")
    stuck = full.site.client().sit("changing")
    # The game changes, and the tables are not told, as happens to those that are idle.
    full.site.python(
        "from tables.writing import operating; operating.catch_up = lambda tables: None\n"
        "operating.save_game('changing', operating.Rules(decks=8), None, 'test')"
    )
    with locked(full, table_row(stuck)), stuck.socket() as socket:
        assert hear(socket)["view"]["rules"]["decks"] == stuck.look()["rules"]["decks"] == 6
    assert stuck.look()["rules"]["decks"] == 8


def test_a_locked_wallet_leaves_the_other_seats_at_its_table_free(full):
    full.site.run("game", "unhurried", "bet_seconds=600")
    full.site.run("table", "unhurried", "--game", "unhurried")
    stuck, neighbour = full.site.client(), full.site.client()
    stuck.look("unhurried")
    assert "error" not in stuck.send("bet", bets={"1": 100})
    with locked(full, wallet_row(stuck)):
        neighbour.look("unhurried")
        assert "error" not in neighbour.send("bet", bets={"2": 100})


def test_the_sweep_passes_a_locked_table_by_and_comes_back_to_it(full):
    full.site.run("game", "hurried", "private_turn_seconds=2")
    full.site.stack(STANDING_WIN)
    stuck, free = full.site.client().sit("hurried"), full.site.client().sit("hurried")
    with full.site.clock_stopped():
        stuck.deal()
        with locked(full, table_row(stuck)), free.socket() as socket:
            free.deal()
            full.site.skip(2)
            hear(socket, has_event("round_settled"))
            assert full.query("SELECT * FROM tables_setaside") == []
    until(lambda: stuck.look()["last_round"])


def test_a_locked_total_holds_up_only_the_round_that_adds_to_it(full, start, others_are_served):
    full.site.stack(STANDING_WIN)
    stuck = full.site.client().sit()
    stuck.deal()
    stuck.send("stand")
    stuck.deal()
    # The next quarter-hour's row is inserted too, in case the round ends in that one.
    with psycopg.connect(full.postgresql.url("casino")) as outsider:
        own = f"tables_total WHERE \"table\" = '{stuck.view['table']}'"
        outsider.execute(f"CREATE TEMP TABLE later AS SELECT * FROM {own} FOR UPDATE")
        outsider.execute("UPDATE later SET quarter = quarter + 900000000")
        outsider.execute("INSERT INTO tables_total SELECT * FROM later")
        stand = start_command(start, stuck, "stand")
        others_are_served()
        assert not answered([stand])
        outsider.rollback()
    assert code_of(stand) is None


@pytest.mark.parametrize("rows", ["tables_pulse", "tables_floor", "tables_game"])
def test_play_needs_no_lock_on_the_rows_that_everyone_shares(full, others_are_served, rows):
    with locked(full, rows):
        if rows == "tables_pulse":  # Until a heartbeat has met the lock.
            [(beat_at,)] = full.query(LAST_HEARTBEAT)
            until(lambda: full.site.now() > beat_at + clock.SECOND)
        others_are_served()


def test_a_shared_table_does_not_open_while_rules_may_be_changing(full):
    opening = (
        "from ledger import waiting; waiting.LONGEST_SECONDS = 0\n"
        "from tables.writing import operating\n"
        "operating.open_table('late', 'classic', None, 'test')"
    )
    with locked(full, "tables_floor"), pytest.raises(RuntimeError, match="keeps casino locked"):
        full.site.python(opening)


def test_two_processes_that_want_one_wallet_both_get_it_every_time(full):
    one = full.site.client().sit("classic")
    two = Client(max(full.web, key=lambda port: port != one.port), one.token).sit("vegas")

    def bet_often(player):
        return [player.send("bet", bets={"1": 100 + n % 2 * 100}).get("error") for n in range(50)]

    with ThreadPoolExecutor() as both:
        assert list(both.map(bet_often, [one, two])) == [[None] * 50] * 2
