"""Commands a second and latency, against the textbook stack on the same database."""

import asyncio
import json
import os
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from statistics import median
from threading import Event
from typing import NamedTuple

from benchmarks import load
from benchmarks.ledgers import Ledgers
from tests.support.services import free_port, kill_tree, until
from tests.support.site import ROOT, SIGN_IN
from tests.support.stacks import Stack

RUNS = 3
_RATE = "commands_per_second"
_DOWNLOADS = ("/admin/audits/ledger.jsonl", "/statement.csv")
_SESSIONS = """
sessions = [session_of(player) for player in Player.objects.filter(tokens__isnull=False)]
console = session_of(Player.objects.create_superuser("pit"), console=True)
print(json.dumps([sessions, f"sessionid={sessions[0]}; consoleid={console}"]))
"""


class LoadTarget(NamedTuple):
    mode: str
    port: int
    tokens: list[str]
    clients: int = 64


@contextmanager
def _baseline(ledgers: Ledgers) -> Iterator[LoadTarget]:
    file, port = ledgers.folder / "baseline.sqlite3", free_port()
    for old in ledgers.folder.glob(f"{file.name}*"):
        old.unlink()
    environment = os.environ | {"BASELINE_SQLITE": str(file)}
    if ledgers.postgresql:
        ledgers.postgresql.query("DROP DATABASE IF EXISTS baseline")
        ledgers.postgresql.new_database("baseline")
        environment["BASELINE_POSTGRES_PORT"] = str(ledgers.postgresql.port)
    python = [sys.executable, "-m"]
    token = subprocess.check_output([*python, "benchmarks.baseline"], env=environment, cwd=ROOT)
    options = ["--interface=wsgi", "--workers=2", "--blocking-threads=1", f"--port={port}"]
    command = [*python, "granian", *options, "--no-log", "benchmarks.baseline:application"]
    server = subprocess.Popen(command, env=environment, cwd=ROOT)
    try:
        until(lambda: socket.create_connection(("127.0.0.1", port))).close()
        yield LoadTarget("baseline", port, token.decode().split())
    finally:
        kill_tree(server)


def ready_for_load(running: Stack, *options: str) -> LoadTarget:
    running.site.run("game", "bench", "shuffle_seconds=0")
    tokens = running.site.run("tokens", 64, "--chips", 100_000).split()
    running.start(options=options)
    return LoadTarget("socket", running.site.port, tokens)


def _download_until(stop: Event, port: int, path: str, cookies: str) -> int:
    """Fetches the path again and again, as fast as it comes. Returns how many bytes came."""
    received = 0
    while not stop.is_set():
        with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request("GET", path, headers={"Cookie": cookies})
            if (response := connection.getresponse()).status != 200:
                raise RuntimeError(f"{path} answered {response.status}")
            while not stop.is_set() and (piece := response.read(2**16)):
                received += len(piece)
    return received


def under_load(target: LoadTarget) -> Callable[[], dict[str, float]]:
    return lambda: asyncio.run(load.measure(*target))


def _load_while_downloading(target: LoadTarget, cookies: str) -> dict[str, float]:
    stop = Event()
    with ThreadPoolExecutor() as threads:
        downloads = [
            threads.submit(_download_until, stop, target.port, path, cookies) for path in _DOWNLOADS
        ]
        try:
            figures = under_load(target)()
        finally:
            stop.set()
    return figures | {"downloaded_bytes": sum(each.result() for each in downloads)}


def in_turn(*measures: Callable[[], dict[str, float]]) -> list[dict[str, float]]:
    """Each one's median figures. They take turns, so a slow minute affects them all."""
    runs = [[measure() for measure in measures] for _ in range(RUNS)]
    return [
        {key: median(r[key] for r in each) for key in each[0]} for each in zip(*runs, strict=True)
    ]


def versus(what: str, ours: dict[str, float], theirs: dict[str, float], key: str = _RATE) -> str:
    return f"{what}: {ours[key]:g} against {theirs[key]:g} {key}, {ours[key] / theirs[key]:.2f}x"


def against_baseline(ledgers: Ledgers) -> Iterator[str]:
    with (
        _baseline(ledgers) as textbook,
        ledgers.copy_of("empty") as running,
        ledgers.copy_of("empty", "doubling") as doubled,
    ):
        ours, on_two = ready_for_load(running), ready_for_load(doubled, "--workers=2")
        sessions, cookies = json.loads(running.site.python(SIGN_IN + _SESSIONS))
        base, by_socket, by_two, downloading, by_token, by_cookie, base_alone, alone = in_turn(
            under_load(textbook),
            under_load(ours),
            under_load(on_two),
            partial(_load_while_downloading, ours, cookies),
            under_load(ours._replace(mode="rest")),
            under_load(ours._replace(mode="cookie", tokens=sessions)),
            under_load(textbook._replace(clients=1)),
            under_load(ours._replace(clients=1)),
        )
    yield versus("socket, 64 players", by_socket, base)
    yield versus("REST with a token, 64 players", by_token, base)
    yield versus("REST with a cookie, 64 players", by_cookie, base)
    yield versus("socket, --workers 2", by_two, base)
    yield versus("socket, --workers 2 and 1", by_two, by_socket)
    megabytes = downloading["downloaded_bytes"] / 10**6
    what = f"socket, with two downloads ({megabytes:.1f} MB came) and none"
    yield versus(what, downloading, by_socket)
    yield versus("socket, one player", alone, base_alone, "p50_ms")


def on_a_large_ledger(ledgers: Ledgers) -> Iterator[str]:
    with ledgers.copy_of("empty") as empty, ledgers.copy_of("5m") as large:
        on_empty, on_large = in_turn(
            under_load(ready_for_load(empty)), under_load(ready_for_load(large))
        )
    yield versus("socket, 5,000,000 events and none", on_large, on_empty)
