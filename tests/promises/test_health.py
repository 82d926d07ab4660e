"""What the site does, and says of itself, when one of its processes freezes or is killed."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from ledger import clock
from tables.writing.heartbeat import CLOCKS_STOPPED_AFTER
from tests.support.live import StackedSite, has_event, hear
from tests.support.parts import all_of, frozen, has_ended, parts_of
from tests.support.services import kill_tree, until
from tests.support.site import SIGN_IN
from tests.support.stacks import stack

STANDING_WIN = "TS 9H TD 8C"
NOTICE = "clocks are not running"


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    """PostgreSQL, Redis, one worker, and one `serve` with two web processes."""
    with stack(tmp_path_factory.mktemp("full"), full=True, make_site=StackedSite) as running:
        running.start(options=["--workers", "2"])
        yield running


def get(site, path, **options):
    with requests.Session() as http:
        http.trust_env = False
        return http.get(site.url + path, timeout=30, **options)


def until_stopped(site, *names):
    def is_said():
        answer = get(site, "/healthz/all")
        said = answer.json().get("stopped", [])
        return (answer.status_code, said) == (503 if names else 200, list(names))

    until(is_said)


def until_next_heartbeat(running):
    now = running.site.now()
    until(lambda: running.query("SELECT beat_at FROM tables_pulse")[0][0] > now)


def staff_cookies(site):
    code = "print(session_of(Player.objects.get(username='admin'), console=True))"
    return {"consoleid": site.python(SIGN_IN + code).strip()}


def test_frozen_pages_are_refused_after_a_bounded_wait_and_recover(embedded):
    site = embedded.site
    parts, player = parts_of(site.server.pid), site.client()
    until_stopped(site)
    with site.impatient(), frozen(parts["pages"], parts["downloads"]), ThreadPoolExecutor() as pool:
        page, call = pool.submit(get, site, "/lobby"), pool.submit(player.call, "GET", "me")
        assert (page.result().status_code, page.result().headers["Retry-After"]) == (503, "5")
        assert call.result().json()["error"]["code"] == "unavailable"
        assert get(site, "/healthz").status_code == get(site, "/lobby").status_code == 503
        until_stopped(site, "downloads", "pages")
    until_stopped(site)
    assert get(site, "/healthz").status_code == get(site, "/lobby").status_code == 200
    assert "casino_sockets 0.0" in get(site, "/metrics", cookies=staff_cookies(site)).text
    assert "Traceback" not in site.log


def test_a_frozen_writer_stops_bets_but_not_pages_or_metrics(embedded):
    site, cookies = embedded.site, staff_cookies(embedded.site)
    with site.impatient():
        # Each heartbeat vouches for the writer for as long as the site's patience then lasts.
        for _ in range(2):
            until_next_heartbeat(embedded)
        with frozen(parts_of(site.server.pid)["writer"]):
            assert "casino_deadlines_overdue" in get(site, "/metrics", cookies=cookies).text
            until(lambda: "bets" in get(site, "/healthz/all").json().get("stopped", ()))
            assert get(site, "/static/casino/coach.js").status_code == 200
    until_stopped(site)


def test_a_turn_that_no_one_could_reach_starts_again(either):
    site = either.site
    site.run("game", "patient", "private_turn_seconds=7")
    site.stack(STANDING_WIN)
    player = site.client().sit("patient")
    with site.clock_stopped():
        player.deal()
        over = site.now() + 8 * clock.SECOND
        # A skip would itself be an outage. At this pace, heartbeats that went on would show no gap.
        with frozen(*all_of("play", site.server.pid)), site.clock_at(3):
            until(lambda: site.now() > over)
        until(lambda: player.look()["last_round"] or player.view["seconds_left"])
        assert "error" not in player.send("stand")
    events = player.get(f"rounds/{player.view['last_round']}")["events"]
    assert "clock_restarted" in [event["type"] for event in events]


def test_a_frozen_worker_and_a_frozen_play_are_named_and_the_other_play_goes_on(full):
    site, cookies = full.site, staff_cookies(full.site)
    site.stack(STANDING_WIN)
    until_stopped(site)
    one, other = all_of("play", site.server.pid)
    with frozen(other):  # The socket can then only go to the first.
        player = site.client().sit()
        player.http.close()
        left_behind = player.socket()
    with left_behind:
        with frozen(one, full.workers[0].pid):
            with player.socket() as socket:
                for _ in range(400):  # This is more than the system would buffer for a process.
                    for kind, extra in [
                        ("bet", {"bets": {"1": 100}}),
                        ("bet", {"bets": {"1": 200}}),
                    ]:
                        socket.send(json.dumps(player.command(kind, **extra)))
                        reply = hear(socket, lambda message: "id" in message)
                        assert "error" not in reply
                        player.view = reply["view"]
            player.send("deal")
            with site.impatient():
                site.skip(CLOCKS_STOPPED_AFTER // clock.SECOND)
                until_stopped(site, "clocks", "play")
                until(lambda: get(site, "/healthz").ok)
            assert NOTICE in get(site, "/admin/", cookies=cookies).text
        hear(left_behind, has_event("hole_dealt"))
    until_stopped(site)
    assert NOTICE not in get(site, "/admin/", cookies=cookies).text


def test_a_killed_worker_and_a_killed_play_are_named_and_the_other_play_goes_on(full):
    site = full.site
    one, other = all_of("play", site.server.pid)
    with frozen(one):
        player = site.client().sit()
        socket = player.socket()
        os.kill(one, signal.SIGKILL)
    kill_tree(full.workers[0])
    with socket:
        with site.impatient():
            site.skip(CLOCKS_STOPPED_AFTER // clock.SECOND)
            until_stopped(site, "clocks", "downloads", "pages", "play")
        socket.send(json.dumps(player.command("bet", bets={"1": 100})))
        assert "error" not in hear(socket, lambda message: "id" in message)
    assert get(site, "/lobby").status_code == 200
    assert NOTICE in get(site, "/admin/", cookies=staff_cookies(site)).text
    os.kill(all_of("pages", site.server.pid)[0], signal.SIGKILL)
    assert site.server.wait(30) == 1
    assert has_ended(other)
