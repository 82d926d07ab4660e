"""A public site as the guide sets it up: two web processes behind Caddy."""

import ssl

import pytest
import requests
from websockets.sync.client import connect

from tests.support import caddy
from tests.support.live import Client, hear
from tests.support.services import free_port, kill_tree, until


@pytest.fixture(scope="module")
def site(make_site):
    https_port, http_port = free_port(), free_port()
    public = f"https://localhost:{https_port}"
    site = make_site(CASINO_PUBLIC_URL=public, CASINO_PROXIES="127.0.0.1", CASINO_NEWCOMER_RATE="3")
    site.public, site.http_port, site.other_port = public, http_port, free_port()
    site.key = site.run("key", "shop", "--scopes", "players").strip()
    site.serve()
    site.spawn("serve", "--port", site.other_port)
    return site


@pytest.fixture(scope="module")
def http(site):
    http = requests.Session()
    http.trust_env = False
    http.verify = str(caddy.start(site, int(site.public.rpartition(":")[2]), site.http_port))
    until(lambda: http.get(f"{site.public}/healthz", timeout=30).ok)
    return http


def call_directly(port, method, path, headers, **options):
    with requests.Session() as http:
        http.trust_env = False
        url = f"http://127.0.0.1:{port}{path}"
        return http.request(
            method, url, headers=headers, allow_redirects=False, timeout=30, **options
        )


def test_caddy_serves_pages_and_sockets_and_redirects_plain_http(site, http):
    assert "Play now" in http.get(site.public).text
    plain = call_directly(site.http_port, "GET", "/lobby", {"Host": "localhost"})
    assert (plain.status_code, plain.headers["Location"]) == (308, "https://localhost/lobby")

    player = Client(site.port, site.run("tokens", 1).strip())
    player.origin, player.http = site.public, http
    url = f"{site.public.replace('https', 'wss')}/ws/tables/{player.sit().view['table']}"
    tls = ssl.create_default_context(cafile=http.verify)
    with connect(url, ssl=tls, additional_headers=player.headers, proxy=None) as socket:
        hear(socket)
        player.deal()
        hear(socket, lambda message: message.get("events"))


@pytest.mark.parametrize("forwarded", [{}, {"X-Forwarded-Proto": "http"}])
def test_a_back_end_may_use_any_host_and_gets_public_links(site, forwarded):
    headers = {"Host": "my_web:8000", "Authorization": f"Bearer {site.key}"} | forwarded
    path = "/api/v1/operator/players/ann"
    assert call_directly(site.port, "PUT", path, headers, json={"name": "Ann"}).status_code < 300
    session = call_directly(site.port, "POST", f"{path}/sessions", headers, json={}).json()
    assert session["launch_url"].startswith(f"{site.public}/launch/")

    wrong = call_directly(site.port, "GET", path, headers | {"Authorization": "Bearer wrong"})
    assert (wrong.status_code, wrong.json()["error"]["code"]) == (401, "not_signed_in")
    assert call_directly(site.port, "GET", "/lobby", headers).status_code == 400


def test_a_keyed_call_that_crossed_the_internet_as_plain_http_is_not_answered(site):
    headers = {"Host": "localhost", "X-Forwarded-Proto": "http"}
    headers["Authorization"] = f"Bearer {site.key}"
    assert call_directly(site.port, "GET", "/api/v1/operator/feed", headers).status_code == 301


@pytest.mark.postgresql_too
def test_web_processes_share_one_count_of_attempts(site):
    until(lambda: call_directly(site.other_port, "GET", "/healthz", {}).ok)
    headers = {"Host": "localhost", "X-Forwarded-Proto": "https", "Origin": site.public}

    def play(port, letter):
        token = {"Cookie": f"csrftoken={letter * 32}", "X-CSRFToken": letter * 32}
        return call_directly(port, "POST", "/play", headers | token)

    ports = [site.port, site.other_port] * 3
    answers = list(map(play, ports, "uvwxyz"))
    assert [answer.status_code for answer in answers] == [302] * 3 + [429] * 3
    # Asking again at the other process gives back the same guest's table, and never a new guest.
    again = list(map(play, ports[1:] + ports[:1], "uvwxyz"))
    assert [answer.status_code for answer in again] == [302] * 3 + [429] * 3
    tables = [answer.headers["Location"] for answer in answers[:3]]
    assert [answer.headers["Location"] for answer in again[:3]] == tables
    assert len(set(tables)) == 3


def test_caddy_logs_no_address_when_the_site_is_down(site, http):
    """This goes last, since it stops the site."""
    kill_tree(site.server)
    assert http.get(f"{site.public}/launch/a-secret").status_code == 502
    assert "a-secret" not in (site.folder / "caddy.log").read_text()
