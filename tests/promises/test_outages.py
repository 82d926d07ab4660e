import json
import resource
import signal
import socket as tcp
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import datetime

import pytest
import requests

from ledger.processes import allow_many_sockets
from tables.live import lanes
from tests.support.live import Client, has_event, hear
from tests.support.services import descendants, kill_tree, until

STANDING_WIN = "TS 9H TD 8C"
TIMED_OUT = "Timeout reading from"  # It is how the Redis client says that it gave up.


@pytest.fixture(scope="module")
def quick_game(full):
    full.site.run("game", "quick", "private_turn_seconds=2")
    return "quick"


def through_other_process(running, client):
    other = Client(max(running.web, key=lambda port: port != client.port), client.token)
    other.view = client.view
    return other


def status(site, path, cookies=None):
    with requests.Session() as http:
        http.trust_env = False
        return http.get(site.url + path, cookies=cookies, timeout=30).status_code


def test_any_process_serves_any_table_and_tells_the_others(full):
    full.site.stack(STANDING_WIN)
    here = full.site.client().sit()
    there = through_other_process(full, here)
    with here.socket() as socket, full.redis.client.pubsub() as news:
        hear(socket)
        news.psubscribe("casino:*:tables")
        until(news.get_message)
        there.deal()
        assert here.view["table"] in until(news.get_message)["data"].decode()
        here.view = hear(socket, has_event("hole_dealt"))["view"]
    assert here.send("stand")["view"]["you"]["balance"] == 101_000


def test_two_tables_cannot_slip_past_one_limit(full):
    for _ in range(5):
        one = full.site.client().sit("classic")
        two = through_other_process(full, one).sit("vegas")
        one.call("PUT", "me/limits", {"daily_stake": 1000})
        with ThreadPoolExecutor() as both:
            replies = list(both.map(lambda c: c.send("bet", bets={"1": 1000}), [one, two]))
        assert sorted(r.get("error", {}).get("code", "") for r in replies) == ["", "limit_reached"]


def test_requests_whose_bodies_never_come_keep_no_one_out(embedded):
    allow_many_sockets()
    site = embedded.site
    with ExitStack() as held:
        for _ in range(lanes.PAGES.limit + 50):
            stalled = held.enter_context(tcp.create_connection(("127.0.0.1", site.port), 30))
            stalled.sendall(b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 5\r\n\r\n")
        assert status(site, "/lobby") == 200


@pytest.mark.parametrize("fault", ["stopped", "frozen", "flushed"])
def test_without_redis_bets_go_on_and_timers_return_by_themselves(full, quick_game, fault):
    redis, time_outs = full.redis, full.site.log.count(TIMED_OUT)
    full.site.stack(STANDING_WIN)
    player = full.site.client().sit(quick_game)
    with full.site.clock_stopped(), through_other_process(full, player).socket() as socket:
        hear(socket)
        if fault == "stopped":
            redis.kill()
        elif fault == "frozen":
            redis.process.send_signal(signal.SIGSTOP)
        else:
            redis.client.flushall()
        try:
            assert player.deal()["view"]["phase"] == "playing"
            hear(socket, has_event("hole_dealt"))
            full.site.skip(2)
            if fault == "frozen":
                until(lambda: full.site.log.count(TIMED_OUT) > time_outs)
        finally:
            redis.start() if fault == "stopped" else redis.process.send_signal(signal.SIGCONT)
        assert hear(socket, has_event("round_settled"))["view"]["you"]["balance"] == 101_000


def assert_unavailable_then_recovered(running, break_it, mend_it):
    site = running.site
    site.stack(STANDING_WIN)
    player = site.client().sit()
    player.deal()
    stand, path = player.command("stand"), f"tables/{player.view['table']}/commands"
    with player.socket() as socket:
        hear(socket)
        break_it()
        try:
            refused = player.call("POST", path, stand)
            assert (refused.status_code, refused.json()["error"]["code"]) == (503, "unavailable")
            assert "view" not in refused.json()
            socket.send(json.dumps(stand))
            assert set(hear(socket, lambda message: "id" in message)) == {"id", "error"}
            until(lambda: status(site, "/healthz") == 503)
            if running.postgresql:
                cookies = {"sessionid": "a" * 32, "consoleid": "a" * 32}
                for page in ("/lobby", "/admin/", "/nowhere"):
                    assert status(site, page, cookies) == 503
        finally:
            mend_it()
        until(lambda: status(site, "/healthz") == 200)
        assert player.call("POST", path, stand).json()["view"]["you"]["balance"] == 101_000
        hear(socket, has_event("round_settled"))
    assert status(site, "/lobby") == 200


def test_with_the_database_down_the_answer_is_503_and_it_recovers_without_a_restart(full):
    assert_unavailable_then_recovered(full, full.postgresql.stop, full.postgresql.start)


def test_with_the_disk_full_the_answer_is_503_and_it_recovers_without_a_restart(embedded):
    def limit_files_to(size):
        limits = (size, resource.RLIM_INFINITY)
        pids = descendants(embedded.site.server.pid)
        return lambda: [resource.prlimit(pid, resource.RLIMIT_FSIZE, limits) for pid in pids]

    assert_unavailable_then_recovered(
        embedded, limit_files_to(0), limit_files_to(resource.RLIM_INFINITY)
    )


def test_overload_is_refused_from_a_bounded_queue(embedded):
    allow_many_sockets()
    site = embedded.site
    player = site.client().sit()
    body = json.dumps(player.command("stand"))
    request = (
        f"POST /api/v1/tables/{player.view['table']}/commands HTTP/1.1\r\nHost: localhost\r\n"
        f"Authorization: Token {player.token}\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    )
    with (
        closing(sqlite3.connect(site.folder / "data/casino.sqlite3", timeout=30)) as hog,
        ExitStack() as held,
    ):
        hog.execute("BEGIN IMMEDIATE")
        for _ in range(lanes.COMMANDS.limit + 50):
            waiting = held.enter_context(tcp.create_connection(("127.0.0.1", site.port), 30))
            waiting.sendall(request.encode())
        assert waiting.recv(100).startswith(b"HTTP/1.1 503")
        assert (status(site, "/healthz"), status(site, "/lobby")) == (503, 200)
    until(lambda: player.call("GET", "me").status_code == 200)


def test_of_two_all_in_bets_sent_at_once_to_two_tables_exactly_one_is_accepted(either):
    for _ in range(10):
        one = either.site.client().sit("classic")
        two = through_other_process(either, one).sit("vegas")
        with ThreadPoolExecutor() as both:
            all_in = {"1": 50_000, "2": 50_000}
            replies = list(both.map(lambda c, bets=all_in: c.send("bet", bets=bets), [one, two]))
        codes = sorted(reply.get("error", {}).get("code", "") for reply in replies)
        assert codes == ["", "insufficient_funds"]


def test_time_while_the_site_was_down_does_not_count_against_a_player(either):
    site = either.site
    site.stack(STANDING_WIN)
    site.run("game", "patient", "private_turn_seconds=2")
    player = site.client().sit("patient")
    with site.clock_stopped():
        player.deal()
        for process in either.web.values():
            kill_tree(process)
        site.skip(2)
        either.web = {site.port: site.serve()}
        until(lambda: player.look()["last_round"] or player.view["seconds_left"])
        site.skip(2)
        round_id = until(lambda: player.look()["last_round"])
    events = {event["type"]: event for event in player.get(f"rounds/{round_id}")["events"]}
    restarted, stood = (
        datetime.fromisoformat(events[t]["at"]) for t in ("clock_restarted", "hand_stood")
    )
    assert (stood - restarted).total_seconds() >= 2
