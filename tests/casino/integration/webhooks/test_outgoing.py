"""Alerts and webhooks take the same proxy, and trust the same authorities."""

import os
import select
import socket
import ssl
import threading
from base64 import b64encode
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

import pytest

from casino.console import alarms
from casino.console.models import Alert
from casino.integration.models import Webhook
from casino.serving import outgoing
from ledger import clock
from tables.models import Incident
from tests.support.alert_receiver import AlertReceiver
from tests.support.certificates import certify
from tests.support.services import free_port

pytestmark = [pytest.mark.slow, pytest.mark.sqlite_only]


class Relay(StreamRequestHandler):
    """A proxy that wants a password, and reaches only loopback."""

    rbufsize = 0

    def handle(self):
        head = b"".join(iter(self.rfile.readline, b"\r\n"))
        method, target, _ = head.decode().split(maxsplit=2)
        if b64encode(b"pit:p@ss") not in head:
            self.wfile.write(b"HTTP/1.1 407 Who\r\nContent-Length: 0\r\n\r\n")
            return
        self.server.asked.append(method)
        port = urlsplit(f"//{target.removeprefix('http://')}").port
        with socket.create_connection(("127.0.0.1", port)) as far, suppress(OSError):
            if method == "CONNECT":
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                far.sendall(head + b"\r\n")
            other = {far: self.connection, self.connection: far}
            while data := (end := select.select(other, [], [])[0][0]).recv(65_536):
                other[end].sendall(data)


@pytest.fixture
def proxy():
    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads, server.asked = True, []
        server.url = f"http://pit:p%40ss@127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def send_both(receiver, sender, command, settings, monkeypatch, tmp_path):
    """Sends an alarm both ways, under these variables, and returns the two problems."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)

    def forget():
        for cached in (outgoing.proxy_for, outgoing.authorities, outgoing.tls_context):
            cached.cache_clear()

    def send(tls, **variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        forget()
        settings.ALERT_URL = service.url.replace("json", "jsons" if tls else "json")
        if tls:
            certify(tmp_path, "ours")
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(tmp_path / "ours.pem", tmp_path / "ours.key")
            for server in (service, receiver):
                server.socket = context.wrap_socket(server.socket, server_side=True)
            command("--move", Webhook.objects.get().pk, receiver.url.replace("http", "https"))
        Incident.objects.create(at=clock.now(), kind="set_aside", subject="t", detail="Stuck.")
        alarms.send_due()
        sender.take_turn()
        problems = [Alert.objects.get().problem, Webhook.objects.get().problem]
        assert [bool(service.taken), bool(receiver.taken)] == [not each for each in problems]
        return problems

    with AlertReceiver() as service:
        yield send
    forget()


def test_both_use_the_proxy(send_both, proxy):
    assert send_both(tls=False, http_proxy=proxy.url) == ["", ""]
    assert proxy.asked == ["POST", "POST"]


def test_both_obey_no_proxy(send_both, proxy):
    assert send_both(tls=False, http_proxy=proxy.url, no_proxy="127.0.0.0/8") == ["", ""]
    assert proxy.asked == []


def test_both_name_a_proxy_that_is_down(send_both):
    problems = send_both(tls=False, http_proxy=f"http://127.0.0.1:{free_port()}")
    assert problems == ["The proxy made no connection to it"] * 2


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_both_trust_a_private_authority_through_a_tunnel(send_both, proxy, tmp_path, variable):
    variables = {variable: tmp_path / "ours.pem", "https_proxy": proxy.url}
    assert send_both(tls=True, **variables) == ["", ""]
    assert proxy.asked == ["CONNECT", "CONNECT"]
    assert outgoing.authorities().count("BEGIN") > 1  # The public ones are still trusted.


def test_both_refuse_an_unknown_authority_and_a_missing_file_is_named(send_both, tmp_path, caplog):
    problems = send_both(tls=True, SSL_CERT_FILE=tmp_path / "absent")
    assert problems == ["Its certificate is not trusted"] * 2
    assert "SSL_CERT_FILE does not name a readable file" in caplog.text
