"""Locked rows, long jobs and a crowded table, as cases for the `interference` measure."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from itertools import cycle

import psycopg

from benchmarks.slow_requests import MeasuredSite, SlowWork
from tests.support.api_client import ApiPlayer, client
from tests.support.services import kill_tree

WATCHERS, SOCKETS_EACH = 1000, 10

_MANY_TABLES = """
from django.db import transaction
from tables.writing import operating, players
with transaction.atomic():
    operating.save_game("crowded", operating.Rules(), None, "benchmark")
    for _ in range(5000):
        operating.open_private_table(players.enrol().pk, "crowded")
"""
_KEEP_CHANGING = """
import itertools, time
from tables.writing import operating
for paused in itertools.cycle([True, False]):
    operating.set_table_paused("watched", paused, None, "benchmark")
    time.sleep(0.5)
"""


@asynccontextmanager
async def _locked(target: MeasuredSite, rows: str) -> AsyncIterator[None]:
    """An outside session locks one player's `rows`, while that player sends 100 requests."""
    site = target.running.site
    token = site.run("tokens", 1).strip()
    async with client(site.port) as http:
        by_socket = await ApiPlayer(http, token).sit(game="classic", socket=True)
        by_rest = await ApiPlayer(http, token).sit(game="classic")
        keys = {"table": by_rest.view["table"], "player": (await by_rest.call("GET", "me"))["id"]}
        bet = {"type": "bet", "bets": {"1": 100}}
        requests = [
            by_socket.send(bet),
            *[by_rest.send(bet) for _ in range(79)],
            *[by_rest.call("PUT", "me/limits", {"daily_stake": 10**6}) for _ in range(20)],
        ]
        with psycopg.connect(site.environment["DATABASE_URL"]) as outsider:
            outsider.execute(f"SELECT FROM {rows} FOR UPDATE".encode(), keys)
            answers = asyncio.gather(*requests)
            yield
        await answers


def locked_table(target: MeasuredSite) -> SlowWork:
    return _locked(target, "tables_table WHERE id = %(table)s")


def locked_wallet(target: MeasuredSite) -> SlowWork:
    return _locked(target, "ledger_wallet WHERE player_id = %(player)s")


@asynccontextmanager
async def _running(target: MeasuredSite, *commands: Sequence[str]) -> AsyncIterator[None]:
    """Runs these `casino` commands in turn, again and again, until the case ends."""

    async def repeat() -> None:
        for command in cycle(commands):
            process = target.running.site.spawn(*command)
            try:
                if status := await asyncio.to_thread(process.wait):
                    raise RuntimeError(f"{command} exited {status}")
            finally:
                kill_tree(process)

    async with asyncio.TaskGroup() as group:
        task = group.create_task(repeat())
        yield
        task.cancel()


def tokens(target: MeasuredSite) -> SlowWork:
    return _running(target, ["tokens", "5000"])


def populate(target: MeasuredSite) -> SlowWork:
    return _running(target, ["populate", "--rounds", "5000"])


def rebuild(target: MeasuredSite) -> SlowWork:
    return _running(target, ["rebuild"])


def changing_game(target: MeasuredSite) -> SlowWork:
    target.running.site.python(_MANY_TABLES)
    return _running(target, ["game", "crowded", "decks=8"], ["game", "crowded", "decks=6"])


@asynccontextmanager
async def watchers(target: MeasuredSite) -> AsyncIterator[None]:
    """Many sockets watch a table that another process changes, so they must read the ledger."""
    site = target.running.site
    site.run("table", "watched", "--game", "classic")
    players = site.run("tokens", WATCHERS // SOCKETS_EACH).split()

    async def listen(seat: ApiPlayer) -> None:
        while seat.socket and not seat.socket.closed:
            await seat.socket.receive()

    async with client(site.port) as http, asyncio.TaskGroup() as group:
        listeners = [
            group.create_task(
                listen(await ApiPlayer(http, token).sit(table="watched", socket=True))
            )
            for token in players * SOCKETS_EACH
        ]
        async with _running(target, ["shell", "--no-imports", "-c", _KEEP_CHANGING]):
            yield
        for listener in listeners:
            listener.cancel()
