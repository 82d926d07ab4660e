"""Opens the sites that release 0.1.0 stored, and visits them as their users would.

Each site runs on the day it was stored, so its sessions, breaks and daily limits never run out.
"""

import gzip
import json
import os
import re
import time
from base64 import b32decode
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psycopg
import requests
from django_otp.oath import hotp

from tests.support.live import Client

HERE = Path(__file__).parent
STORED = HERE / "0.1.0"
STORED_AT = datetime(2025, 6, 2, 9, tzinfo=UTC)
TIME_ZONE = "Europe/Paris"


def set_date(site, moment):
    """The site's processes that start from now on have a clock that runs on from `moment`."""
    paths = [str(HERE / "backdated"), site.environment["PYTHONPATH"]]
    site.environment |= {
        "PYTHONPATH": os.pathsep.join(paths),
        "CASINO_TEST_SHIFT_SECONDS": str(int(moment.timestamp() - time.time())),
        "CASINO_TIME_ZONE": TIME_ZONE,
    }


def install_keys(site, database):
    """Gives the site a stored site's keys and date, and returns what its users knew."""
    facts = json.loads((STORED / database / "facts.json").read_text())
    data = site.folder / "data"
    data.mkdir(mode=0o700, exist_ok=True)
    for name, key in facts["keys"].items():
        (data / name).write_text(key)
    set_date(site, STORED_AT + timedelta(hours=1))
    site.environment["CASINO_TEST_REAL_HASHES"] = "1"  # Or signing in would replace the old ones.
    return facts


def unpacked(database, name):
    return gzip.decompress((STORED / database / f"{name}.gz").read_bytes())


def install(site):
    """Makes an empty site the stored one of its kind, not yet upgraded."""
    if url := site.environment.get("DATABASE_URL"):
        with psycopg.connect(url) as connection:
            connection.execute(unpacked("postgresql", "dump.sql"))
        return install_keys(site, "postgresql")
    facts = install_keys(site, "sqlite")
    (site.folder / "data/casino.sqlite3").write_bytes(unpacked("sqlite", "backup"))
    return facts


def one_time_code(site, key):
    now = time.time() + int(site.environment["CASINO_TEST_SHIFT_SECONDS"])
    return f"{hotp(b32decode(key), int(now // 30)):06}"


class Browser(Client):
    """A client that has cookies in place of a token, and fills in forms."""

    def __init__(self, site, cookies=()):
        super().__init__(site.port, "")
        self.url, self.headers = site.url, {}
        for name, value in dict(cookies).items():
            self.http.cookies.set(name, value, domain="127.0.0.1")

    @property
    def cookies(self):
        return requests.utils.dict_from_cookiejar(self.http.cookies)

    def open(self, path):
        page = self.http.get(self.url + path, timeout=60)
        if token := re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page.text):
            self.headers = {"X-CSRFToken": token[1]}
        return page

    def submit(self, path, form_at=None, **fields):
        self.open(form_at or path)
        page = self.http.post(self.url + path, fields, headers=self.headers, timeout=60)
        self.open("/")  # Signing in changes the CSRF token.
        return page


def finish_round(*players):
    """Passes and stands for each of the players at one table, until the round ends."""
    while players[0].look()["phase"] in ("insurance", "playing"):
        for player in players:
            for move in {"pass", "stand"} & set(player.look()["you"]["legal"]):
                assert "error" not in player.send(move)
