"""Commands a second and latency, against the textbook stack on the same database."""

import asyncio
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median
from typing import NamedTuple

from benchmarks import load
from benchmarks.ledgers import Ledgers
from tests.support.services import free_port, kill_tree, until
from tests.support.site import ROOT
from tests.support.stacks import Stack

RUNS = 3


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


def ready_for_load(running: Stack) -> LoadTarget:
    running.site.run("game", "bench", "shuffle_seconds=0")
    tokens = running.site.run("tokens", 64, "--chips", 100_000).split()
    running.start()
    return LoadTarget("socket", running.site.port, tokens)


def _in_turn(*targets: LoadTarget) -> list[dict[str, float]]:
    """Each target's median figures. The targets take turns, so a slow minute affects them all."""
    runs = [[asyncio.run(load.measure(*target)) for target in targets] for _ in range(RUNS)]
    return [
        {key: median(r[key] for r in each) for key in each[0]} for each in zip(*runs, strict=True)
    ]


def _versus(what: str, ours: dict[str, float], theirs: dict[str, float], key: str) -> str:
    return f"{what}: {ours[key]:g} against {theirs[key]:g} {key}, {ours[key] / theirs[key]:.2f}x"


def against_baseline(ledgers: Ledgers) -> Iterator[str]:
    with _baseline(ledgers) as textbook, ledgers.copy_of("empty") as running:
        ours = ready_for_load(running)
        base, by_socket, by_rest, base_alone, alone = _in_turn(
            textbook,
            ours,
            ours._replace(mode="rest"),
            textbook._replace(clients=1),
            ours._replace(clients=1),
        )
    yield _versus("socket, 64 players", by_socket, base, "commands_per_second")
    yield _versus("REST, 64 players", by_rest, base, "commands_per_second")
    yield _versus("socket, one player", alone, base_alone, "p50_ms")


def on_a_large_ledger(ledgers: Ledgers) -> Iterator[str]:
    with ledgers.copy_of("empty") as empty, ledgers.copy_of("5m") as large:
        on_empty, on_large = _in_turn(ready_for_load(empty), ready_for_load(large))
    yield _versus("socket, 5,000,000 events and none", on_large, on_empty, "commands_per_second")
