"""Slow work lasts until the test ends it, so whatever is answered meanwhile did not wait for it."""

import csv
import socket
import sqlite3
import sys
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection, IncompleteRead
from pathlib import Path
from selectors import EVENT_READ, DefaultSelector
from urllib.parse import urlencode

import pytest

from ledger.processes import allow_many_sockets
from tables.live import lanes
from tests.support import schema
from tests.support.live import StackedSite
from tests.support.services import descendants, until
from tests.support.site import SIGN_IN

EXPORT = "/admin/audits/ledger.jsonl"
CSRF = "a" * 32
MANY = 20  # More than all the lanes have threads.
REPORT_LINES = 8000
PREPARE = f"""
from ledger import clock
from tables import models
from tests.support.gambler import Gambler
alice = Gambler(name="Alice")
alice.player.set_password("brass lantern 21")
alice.player.save()
alice.play_round()
for number in range({MANY}):
    name, email = f"forgetful{{number}}", f"{{number}}@example.org"
    Player.objects.create(username=name, email=email, password=alice.player.password)
counts = [f.name for f in models.Total._meta.concrete_fields if "Integer" in type(f).__name__]
row = dict.fromkeys(counts, 1) | dict(quarter=clock.now(), player_id=alice.id)
models.Total.objects.bulk_create(
    models.Total(table=str(number).zfill(2000), **row) for number in range({REPORT_LINES})
)
console = session_of(Player.objects.create_superuser("pit"), console=True)
print(f"sessionid={{session_of(alice.player)}}; consoleid={{console}}")
print(models.Round.objects.get().id)
"""


class SlowSite(StackedSite):
    def __init__(self, folder, **settings):
        super().__init__(folder, **settings)
        self.command = (sys.executable, "-m", "tests.support.slow_casino")
        self.cookies, self.round = self.python(SIGN_IN + PREPARE).splitlines()
        self.serve()

    def ask(self, path, form=None):
        """Sends a request, and leaves its answer unread."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        headers = {"Cookie": f"{self.cookies}; csrftoken={CSRF}", "X-CSRFToken": CSRF}
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
        return connection

    def status(self, path, form=None):
        with closing(self.ask(path, form)) as connection:
            return connection.getresponse().status

    @contextmanager
    def crowd(self, count, *request):
        with ExitStack() as held:
            yield [held.enter_context(closing(self.ask(*request))) for _ in range(count)]

    def marks(self, name):
        path = self.folder / name
        return path.stat().st_size if path.exists() else 0

    @contextmanager
    def switched(self, name):
        (self.folder / name).touch()
        try:
            yield
        finally:
            (self.folder / name).unlink()

    def assert_others_are_served(self):
        assert "error" not in self.client().sit().send("bet", bets={"1": 100})
        for path in ("/lobby", "/login", "/api/v1/tables", "/static/casino/coach.js", "/healthz"):
            assert self.status(path) == 200

    def wait_for_exports_to_end(self):
        until(lambda: self.marks("exports-ended") == self.marks("exports-begun"), 30)


def first_answer(connections):
    with DefaultSelector() as selector:
        for connection in connections:
            selector.register(connection.sock, EVENT_READ, connection)
        [(answered, _)] = selector.select(30)
    return answered.data.getresponse()


@pytest.fixture(scope="module")
def mail_server():
    """Takes connections, and never greets them."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(30)
        yield server


@contextmanager
def slow_site(folder, **settings):
    schema.copy_into(plain := StackedSite(folder))
    plain.run("migrate", "--skip-checks")
    site = SlowSite(folder, **settings)
    try:
        yield site
    finally:
        site.stop()


@pytest.fixture(scope="module")
def site(tmp_path_factory, mail_server):
    mail_url = f"smtp://127.0.0.1:{mail_server.getsockname()[1]}"
    with slow_site(tmp_path_factory.mktemp("slow"), EMAIL_URL=mail_url) as site:
        yield site


def test_paused_downloads_hold_up_no_one_and_cancelled_ones_stop(site):
    with site.crowd(MANY, EXPORT) as paused:
        started = [connection.getresponse() for connection in paused]
        assert {response.status for response in started} == {200}
        site.assert_others_are_served()
        with closing(site.ask("/statement.csv")) as other:
            assert b"Welcome chips" in other.getresponse().read()
    site.wait_for_exports_to_end()


def test_a_download_that_breaks_does_not_look_complete(site):
    with closing(site.ask(EXPORT)) as connection:
        response = connection.getresponse()
        with site.switched("break-exports"), pytest.raises(IncompleteRead):
            response.read()


def test_a_reader_who_stalls_is_dropped_and_can_tell(tmp_path):
    with slow_site(tmp_path, CASINO_TEST_STALL_SECONDS="1") as site, site.crowd(1, EXPORT) as [one]:
        response = one.getresponse()
        site.wait_for_exports_to_end()
        with pytest.raises((IncompleteRead, ConnectionResetError)):
            response.read()
        assert "Traceback" not in site.log


def test_a_paused_report_lets_the_log_be_emptied_and_is_still_whole(site):
    with (
        closing(site.ask("/admin/reports/table.csv")) as connection,
        closing(sqlite3.connect(site.folder / "data/casino.sqlite3", timeout=1)) as database,
    ):
        response = connection.getresponse()
        beginning = response.read(100_000)
        site.client().sit().deal()
        until(lambda: not database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0])
        rows = list(csv.reader((beginning + response.read()).decode().splitlines()))
    assert len(rows) == len(["the header", "Alice's real table"]) + REPORT_LINES


def test_a_burst_of_sign_ins_fills_only_its_lane_and_those_who_left_cost_nothing(site):
    allow_many_sockets()
    form, before = {"username": "Nobody", "password": "brass lantern 21"}, site.marks("hashes")
    with site.switched("hold-hashes"):
        with site.crowd(lanes.PASSWORDS.limit + 1, "/login", form) as waiting:
            until(lambda: site.marks("hashes") >= before + lanes.PASSWORDS.threads)
            site.assert_others_are_served()
            refusal = first_answer(waiting)
            assert (refusal.status, refusal.headers["Retry-After"]) == (503, "5")
            assert b"very busy" in refusal.read()
        site.assert_others_are_served()  # By which time the site has seen them all leave.
    until(lambda: site.status("/account/email", {"email": "alice@example.org"}) == 200)
    assert site.marks("hashes") - before == lanes.PASSWORDS.threads


def test_with_the_pages_lane_full_bets_go_on(site):
    allow_many_sockets()
    player = site.client().sit()
    with (
        site.switched("hold-pages"),
        site.crowd(lanes.PAGES.limit + 1, "/games/classic") as waiting,
    ):
        assert first_answer(waiting).status == 503
        assert "error" not in player.send("bet", bets={"1": 100})
        assert site.status("/healthz") == 200
    until(lambda: site.status("/lobby") == 200)


def test_a_silent_mail_server_holds_up_only_other_mail(site, mail_server):
    with ExitStack() as held:
        for number in range(MANY):
            held.enter_context(closing(site.ask("/reset", {"email": f"{number}@example.org"})))
        held.enter_context(mail_server.accept()[0])
        site.assert_others_are_served()
        assert site.status("/account/email", {"email": "alice@example.org"}) == 200


def test_the_coach_holds_up_no_one_and_its_process_ends_when_the_client_leaves(site):
    def calculations():
        commands = (Path(f"/proc/{pid}/cmdline") for pid in descendants(site.server.pid))
        return [command for command in commands if b"endless" in command.read_bytes()]

    with site.crowd(MANY, f"/rounds/{site.round}/coach"):
        until(lambda: len(calculations()) >= lanes.ODDS.threads)
        site.assert_others_are_served()
        assert len(until(calculations)) == lanes.ODDS.threads
    until(lambda: not calculations(), 30)
    assert "calculator_process.py" not in site.log  # No traceback passes through the calculation.
