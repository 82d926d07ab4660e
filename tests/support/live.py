"""A running site for tests, and a client that plays on it."""

import json
import subprocess
import sys
import uuid
from contextlib import contextmanager
from socket import create_connection

import requests
from websockets.sync.client import connect

from ledger import clock
from tests.support import nginx
from tests.support.services import free_port, until
from tests.support.site import ROOT, Site


class StackedSite(Site):
    """A site whose cards and clock a test can set. It deals fairly until `stack` is called."""

    def __init__(self, folder, **settings):
        command = (sys.executable, "-m", "tests.support.timed_casino")
        super().__init__(folder, command, PYTHONPATH=str(ROOT), **settings)
        self._tokens = []
        self._since, self._shown_then, self._pace = 0, 0, 1

    def stack(self, cards=""):
        """Makes every round begin with these cards, in the order in which they are drawn.

        That order is a card to each spot, the up card, a second card to each spot, the hole card.
        """
        (self.folder / "stack").write_text(cards)

    def now(self):
        """The time by the clock that dates the site's events and deadlines."""
        return self._shown_then + int((clock.now() - self._since) * self._pace)

    def skip(self, seconds):
        """Moves that clock on. Three seconds or more are an outage, which restarts every turn."""
        self._set_clock(self.now() + seconds * clock.SECOND, self._pace)

    @contextmanager
    def clock_at(self, pace):
        usual = self._pace
        self._set_clock(self.now(), pace)
        try:
            yield
        finally:
            self._set_clock(self.now(), usual)

    def clock_stopped(self):
        """No deadline passes but by `skip`. The clock still creeps, so events keep their order."""
        return self.clock_at(0.001)

    def _set_clock(self, shown, pace):
        self._since, self._shown_then, self._pace = setting = clock.now(), shown, pace
        (draft := self.folder / "next-pace").write_text(json.dumps(setting))
        draft.replace(self.folder / "pace")

    @contextmanager
    def impatient(self):
        """The site soon gives up on a locked row or a silent process. Usually it waits minutes."""
        (self.folder / "impatient").touch()
        try:
            yield
        finally:
            (self.folder / "impatient").unlink()

    def put_behind_https(self):
        """Call this before `serve`. From then on, `url` is the public address."""
        port = free_port()
        self.url = f"https://127.0.0.1:{port}"
        self.environment |= {"CASINO_PUBLIC_URL": self.url, "CASINO_PROXIES": "127.0.0.1"}
        command = nginx.configure(self.folder, port, self.port)
        # One process keeps this user's rights, which the temporary folder needs.
        self.processes.append(subprocess.Popen([*command, "-g", "daemon off; master_process off;"]))
        until(lambda: create_connection(("127.0.0.1", port))).close()

    def client(self, port=None):
        """A new player with 1,000 chips."""
        self._tokens = self._tokens or self.run("tokens", 40).split()
        client = Client(port or self.port, self._tokens.pop())
        if self.url.startswith("https:"):
            client.origin, client.http.verify = self.url, str(self.folder / "site.pem")
        return client


class Client:
    def __init__(self, port, token, scheme="Token"):
        self.port, self.token, self.origin = port, token, f"http://127.0.0.1:{port}"
        self.headers = {"Authorization": f"{scheme} {token}"}
        self.http = requests.Session()
        self.http.trust_env = False
        self.view = None

    def call(self, method, path, body=None, **options):
        url = f"{self.origin}/api/v1/{path}"
        return self.http.request(
            method, url, json=body, headers=self.headers, timeout=30, **options
        )

    def get(self, path):
        return self.call("GET", path).json()

    def sit(self, game="classic"):
        self.view = self.call("POST", "tables", {"game": game}).json()
        return self

    def look(self, table=None):
        self.view = self.get(f"tables/{table or self.view['table']}")
        return self.view

    def command(self, kind, **extra):
        return {"id": uuid.uuid4().hex, "version": self.view["version"], "type": kind} | extra

    def send(self, kind, **extra):
        path = f"tables/{self.view['table']}/commands"
        reply = self.call("POST", path, self.command(kind, **extra)).json()
        self.view = reply.get("view", self.view)
        return reply

    def deal(self, bets=None):
        assert "error" not in self.send("bet", bets=bets or {"1": 1000})
        return self.send("deal")

    def socket(self, table=None, **options):
        url = f"ws://127.0.0.1:{self.port}/ws/tables/{table or self.view['table']}"
        return connect(url, additional_headers=self.headers, proxy=None, **options)


def hear(socket, wanted=lambda message: True):
    """The next message that `wanted` accepts."""
    while not wanted(message := json.loads(socket.recv(timeout=30))):
        pass
    return message


def has_event(kind):
    return lambda message: any(event["type"] == kind for event in message.get("events", ()))
