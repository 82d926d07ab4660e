import json
import socket

import pytest
import requests

from casino.serving.site import lan_admits
from tests.support import schema
from tests.support.live import StackedSite
from tests.support.services import Redis
from tests.support.site import Site

pytestmark = pytest.mark.slow

PUBLIC = {"CASINO_PUBLIC_URL": "https://casino.example", "CASINO_PROXIES": "127.0.0.1"}


@pytest.fixture
def fresh(tmp_path):
    site = StackedSite(tmp_path)
    yield site
    site.stop()


@pytest.fixture
def http():
    with requests.Session() as session:
        session.trust_env = False
        yield session


def refusal(site, *arguments):
    done = site.attempt(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Traceback" not in done.stderr
    return done.stderr


def test_a_busy_port_and_unsafe_ways_to_serve_are_refused_with_the_reason(fresh):
    with socket.create_server(("127.0.0.1", fresh.port)):
        assert "already in use" in refusal(fresh, "serve", "--port", fresh.port)
    assert "CASINO_PUBLIC_URL" in refusal(fresh, "serve", "--host", "0.0.0.0")
    assert not (fresh.folder / "data").exists()


@pytest.mark.parametrize(
    "name", ["CASINO_TIME_ZONE", "CASINO_COMMAND_RATE", "DATABASE_URL", "CASINO_PUBLIC_URL"]
)
def test_a_setting_that_cannot_be_used_is_named(tmp_path, name):
    assert name in refusal(Site(tmp_path, **{name: "nonsense"}), "serve")


@pytest.mark.parametrize("proxies", ["localhost", "127.0.0.1:443", "10.0.0.1/8"])
def test_a_proxy_that_is_no_address_or_network_is_named(tmp_path, proxies):
    message = refusal(Site(tmp_path, CASINO_PROXIES=f"::1, {proxies}"), "check")
    assert "CASINO_PROXIES" in message
    assert proxies in message


def test_a_lost_key_stops_the_site_and_replacing_it_refunds_open_rounds(fresh):
    schema.copy_into(fresh)
    fresh.serve()
    fresh.stack("TS 9H TD 8C")
    player = fresh.client().sit()
    player.deal()
    fresh.stop()
    key = fresh.folder / "data/dealing.key"
    key.write_text("ab" * 32)
    assert "not the one" in refusal(fresh, "serve", "--port", fresh.port)
    key.unlink()
    assert "is missing" in refusal(fresh, "serve", "--port", fresh.port)
    fresh.run("replace-key")
    fresh.serve()
    record = player.get(f"rounds/{player.look()['last_round']}")
    assert (record["status"], record["proof"]["server_seed"]) == ("voided", None)
    assert player.view["you"]["balance"] == 100_000
    fresh.run("audit")


def test_a_backup_of_a_running_site_restores_with_its_open_rounds_voided(fresh):
    schema.copy_into(fresh)
    fresh.serve()
    player = fresh.client().sit()
    player.send("bet", bets={"1": 1000})
    before = player.view
    assert "keys are not in it" in fresh.run("backup", "copy.sqlite3")
    key = (fresh.folder / "data/dealing.key").read_text().strip()
    assert key.encode() not in (fresh.folder / "copy.sqlite3").read_bytes()
    player.send("deal")
    assert "Stop it first" in refusal(fresh, "restore", "copy.sqlite3")
    fresh.stop()
    (fresh.folder / "data/casino.sqlite3").unlink()  # The kill left its journal behind.
    assert "not a sound backup" in refusal(fresh, "restore", "site.log")
    for left_by_a_kill in (".casino.sqlite3.incoming", ".casino.sqlite3.incoming.a1b2c3d4.partial"):
        (fresh.folder / "data" / left_by_a_kill).write_text("half a database")
    assert "is kept in" in fresh.run("restore", "copy.sqlite3")
    assert not list(fresh.folder.glob("data/*incoming*"))
    fresh.serve()
    after = player.look()
    assert (after["round"], after["you"]["balance"]) == (before["round"] + 1, 100_000)
    assert player.get(f"rounds/{after['last_round']}")["status"] == "voided"
    assert '"site_restored"' in fresh.run("export")
    fresh.run("audit")


def test_a_public_site_is_strict_and_believes_only_its_proxy(tmp_path, http):
    site = StackedSite(tmp_path, CASINO_METRICS_TOKEN="sesame", **PUBLIC)
    schema.copy_into(site)
    assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING")
    forwarded = {"Host": "casino.example", "X-Forwarded-Proto": "https"}
    try:
        site.serve()
        page = http.get(site.url, headers=forwarded, allow_redirects=False)
        assert page.headers["Strict-Transport-Security"] == "max-age=31536000"
        assert "Secure" in page.headers["Set-Cookie"]
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]
        assert http.get(f"{site.url}/metrics", headers={"Authorization": "Bearer sesame"}).ok
        site.stop()
        site.environment["CASINO_PROXIES"] = "127.0.0.2"
        site.serve()
        assert "CASINO_PROXIES" in http.get(site.url, headers=forwarded, allow_redirects=False).text
    finally:
        site.stop()


@pytest.mark.parametrize(
    ("client", "plays", "operates"),
    [("127.0.0.1", True, True), ("192.168.1.20", True, False), ("8.8.8.8", False, False)],
)
def test_on_a_lan_the_network_may_play_and_only_this_machine_operates(client, plays, operates):
    assert (lan_admits(client, "/tables/classic"), lan_admits(client, "/admin/")) == (
        plays,
        operates,
    )


def test_several_web_processes_serve_one_port_and_add_up_their_metrics(tmp_path, http):
    redis = Redis()
    site = StackedSite(tmp_path, REDIS_URL=redis.url, CASINO_METRICS_TOKEN="sesame")
    schema.copy_into(site)
    try:
        site.serve("--workers", 2)
        for _ in range(6):
            site.client().sit().send("bet", bets={"1": 100})
        site.run("audit")
        assert http.get(f"{site.url}/metrics").status_code == 403
        text = http.get(f"{site.url}/metrics", headers={"Authorization": "Bearer sesame"}).text
    finally:
        site.stop()
        redis.kill()
    assert 'casino_commands_total{result="accepted"} 6.0' in text
    assert "casino_last_audit_passed 1.0" in text
    for name in (
        "command_seconds_count",
        "batch_size_count",
        "deadline_lateness_seconds",
        "sockets",
    ):
        assert f"\ncasino_{name} " in text


def test_referee_answers_every_line_as_windows_saves_it_and_needs_no_site(tmp_path):
    case = json.dumps({"bets": [1000], "cards": ["as", "9H ", "KD", "7C"], "moves": []})
    (tmp_path / "cases").write_bytes(f"\ufeff{case}\r\n\r\nnonsense\r\n".encode() + b"\xff\r\n")
    first, *others = map(json.loads, Site(tmp_path).run("referee", "cases").splitlines())
    assert first["spots"][0]["net"] == 1500
    assert [each["error"]["code"] for each in others] == ["bad_input"] * 2
    assert not (tmp_path / "data").exists()
