"""What a running site does with odd requests, and behind a real proxy."""

import json
import resource
import socket
import ssl
import subprocess
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from ledger.processes import allow_many_sockets
from tests.support import schema
from tests.support.live import StackedSite, hear
from tests.support.services import free_port, kill_tree, program, until
from tests.support.site import SIGN_IN

CSRF = {"Cookie": f"csrftoken={'a' * 32}", "X-CSRFToken": "a" * 32}
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate certificate.pem; ssl_certificate_key key.pem;
        proxy_http_version 1.1;
        proxy_set_header Host $host;
        proxy_set_header Upgrade $http_upgrade;
        proxy_set_header Connection $http_connection;
        proxy_set_header X-Forwarded-For $remote_addr;
        proxy_set_header X-Forwarded-Proto $scheme;
        location / {{ proxy_pass {site}; }}
        location /fairness {{ proxy_pass {site}; proxy_bind 127.0.0.2; }}
    }}
}}
"""
PLAYED = """
from tables.models import Round
from tests.support.gambler import Gambler
gambler = Gambler()
gambler.play_round()
print(session_of(gambler.player), Round.objects.get().id)
"""


def fetch(connection, method, path, headers):
    with closing(connection):
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read()


def direct(site):
    return HTTPConnection("127.0.0.1", site.port, timeout=30)


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/lobby", {"X-Padding": "a" * 40_000}, 431),
        ("/lobby", {f"X-{number}": "a" * 400 for number in range(90)}, 431),
        ("/lobby", {"X-Padding": "a" * 5_000_000}, 431),
        ("/ws/tables/classic", {"Connection": "Upgrade", "Upgrade": "websocket" * 5000}, 431),
        ("/lobby?" + "a" * 40_000, {}, 414),
    ],
    ids=["one header", "many headers", "megabytes", "a handshake", "the address"],
)
def test_a_head_that_is_too_large_is_refused_with_the_limit(site, path, headers, status):
    answer, body = fetch(direct(site), "GET", path, headers)
    assert answer == status
    assert "32768 bytes" in json.loads(body)["error"]["message"]


def test_a_head_that_never_ends_is_refused_before_it_does(site):
    with socket.create_connection(("127.0.0.1", site.port), 60) as client:
        client.sendall(b"GET / HTTP/1.1\r\nX-Padding: " + b"a" * 40_000)
        assert client.recv(100).startswith(b"HTTP/1.1 431")


def test_the_limit_is_for_each_head_and_not_for_bodies_or_the_connection(site):
    with closing(direct(site)) as connection:
        for _ in range(3):
            connection.request("GET", "/lobby", b"a" * 60_000, {"X-Padding": "a" * 30_000})
            response = connection.getresponse()
            assert response.status == 200
            response.read()


def test_replies_without_a_body_keep_the_connection_and_log_nothing(site):
    log, script = site.log, "/static/casino/coach.js"
    headers = CSRF | {"Accept-Encoding": "gzip", "Accept": "application/json"}
    with closing(direct(site)) as connection:

        def ask(method, path, status, **more):
            connection.request(method, path, headers=headers | more)
            response = connection.getresponse()
            assert (response.status, response.read()) == (status, b"")
            return response.headers

        ask("POST", "/language", 204)
        ask("GET", script, 304, **{"If-None-Match": ask("HEAD", script, 200)["ETag"]})
        ask("HEAD", "/lobby", 200)
        ask("HEAD", "/api/v1/tables", 200)
    assert site.log == log


@pytest.mark.parametrize(("limit", "warned"), [(1024, True), (65_536, False)])
def test_a_low_limit_on_open_files_is_logged(monkeypatch, caplog, limit, warned):
    monkeypatch.setattr(resource, "getrlimit", lambda kind: (limit, limit))
    monkeypatch.setattr(resource, "setrlimit", lambda kind, limits: None)
    allow_many_sockets()
    assert (f"open-file limit is {limit}" in caplog.text) == warned


class ProxiedSite(StackedSite):
    """Behind nginx, on a port other than 443, with the port left out of Host."""

    def __init__(self, folder):
        self.public_port = free_port()
        self.origin = f"https://localhost:{self.public_port}"
        super().__init__(folder, CASINO_PUBLIC_URL=self.origin, CASINO_PROXIES="127.0.0.1")
        schema.copy_into(self)
        self.run("migrate", "--skip-checks")
        session, self.round = self.python(SIGN_IN + PLAYED).split()
        self.headers = CSRF | {"Cookie": f"{CSRF['Cookie']}; sessionid={session}"}
        certify = "req -x509 -newkey ed25519 -nodes -subj /CN=localhost -keyout key.pem -out"
        command = [program("openssl", "openssl"), *certify.split(), "certificate.pem"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        self.tls = ssl.create_default_context(cafile=folder / "certificate.pem")
        (folder / "nginx.conf").write_text(NGINX.format(port=self.public_port, site=self.url))

    def fetch(self, method, path):
        connection = HTTPSConnection("localhost", self.public_port, context=self.tls, timeout=30)
        return fetch(connection, method, path, self.headers | {"Origin": self.origin})

    def socket(self, origin):
        url = f"wss://localhost:{self.public_port}/ws/tables/classic"
        return connect(
            url, ssl=self.tls, origin=origin, additional_headers=self.headers, proxy=None
        )


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    site = ProxiedSite(tmp_path_factory.mktemp("proxied"))
    nginx = subprocess.Popen([program("nginx", "nginx"), "-p", site.folder, "-c", "nginx.conf"])
    try:
        site.serve()
        until(lambda: site.fetch("GET", "/lobby"))
        yield site
    finally:
        kill_tree(nginx)
        site.stop()


@pytest.mark.slow
def test_behind_a_proxy_that_drops_the_port_the_socket_opens_for_this_site_alone(proxied):
    with proxied.socket(proxied.origin) as opened:
        assert hear(opened)["view"]["table"] == "classic"
    for stranger in ("https://localhost", "https://localhost:1", "https://elsewhere.example"):
        with pytest.raises(InvalidStatus, match="401"):
            proxied.socket(stranger)


@pytest.mark.slow
def test_behind_a_proxy_that_drops_the_port_a_share_link_keeps_it(proxied):
    _, body = proxied.fetch("POST", f"/rounds/{proxied.round}/share")
    assert json.loads(body)["url"].startswith(f"{proxied.origin}/rounds/")


def test_a_proxy_that_is_not_believed_gets_a_message_and_no_redirect(proxied):
    for _ in range(2):
        status, body = proxied.fetch("GET", "/fairness")  # Forwarded from another address.
        assert (status, b"CASINO_PROXIES" in body) == (400, True)
    assert proxied.log.count("Add 127.0.0.2 to CASINO_PROXIES") == 1


@pytest.mark.slow
def test_a_proxy_that_does_not_name_the_protocol_is_told_to_and_plain_http_is_redirected(proxied):
    forwarded = {"Host": "localhost", "X-Forwarded-For": "127.0.0.3"}
    status, body = fetch(direct(proxied), "GET", "/", forwarded)
    assert (status, b"X-Forwarded-Proto" in body) == (400, True)
    for headers in (forwarded | {"X-Forwarded-Proto": "http"}, {"Host": "localhost"}):
        assert fetch(direct(proxied), "GET", "/", headers)[0] == 301


def test_refusals_made_before_django_are_in_the_visitors_language(site):
    french = {"Cookie": "django_language=fr"}
    for table, message in (("vegas", "Connectez-vous"), ("no/such", "Cette table")):
        with pytest.raises(InvalidStatus) as refused:
            connect(
                f"ws://127.0.0.1:{site.port}/ws/tables/{table}",
                additional_headers=french,
                proxy=None,
            )
        assert message in json.loads(refused.value.response.body)["error"]["message"]
    with closing(HTTPConnection("127.0.0.1", site.port)) as connection:
        connection.request("POST", "/signup", headers=french | {"Content-Length": "9999999"})
        assert "octets" in json.load(connection.getresponse())["error"]["message"]
