"""What a command costs the site: at a full table, on a disk that is slow to sync, and in bytes."""

import asyncio
import json
import re
import sys
import time
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from benchmarks import load, slow_disk_casino
from benchmarks.ledgers import Ledgers
from benchmarks.measures.commands import in_turn, ready_for_load, under_load, versus
from benchmarks.measures.crowd import open_shared_tables
from benchmarks.meters import cpu_seconds
from benchmarks.slow_disk_casino import SYNC_MICROSECONDS
from tables.blackjack.rules import SHARED_SPOTS
from tests.support.api_client import ApiPlayer, client
from tests.support.services import descendants
from tests.support.site import ROOT
from tests.support.stacks import Stack

FULL_TABLES = 9
TURNS, TURN_SECONDS = 5, 3


class _Neighbour(ApiPlayer):
    """One of the seven at a full table, who reads every message and acts as soon as they may."""

    spot: int
    accepted = 0

    async def play_until(self, end: float) -> None:
        assert self.socket
        awaited = None
        while awaited or time.perf_counter() < end:
            if not awaited and self.has_decision():
                awaited = uuid.uuid4().hex
                command = self.next_command({str(self.spot): 100})
                await self.socket.send_json(
                    command | {"id": awaited, "version": self.view["version"]}
                )
            message = json.loads(await self.socket.receive_str())
            self.view = message.get("view") or self.view
            if awaited and message.get("id") == awaited:
                self.accepted += "error" not in message
                awaited = None


async def _play_at_full_tables(seats: Sequence[_Neighbour], seconds: float) -> int:
    """Returns how many commands were accepted."""
    before, end = sum(seat.accepted for seat in seats), time.perf_counter() + seconds
    players = [asyncio.create_task(seat.play_until(end)) for seat in seats]
    # By then every command has its answer, and those still reading wait for a neighbour's move.
    done, waiting = await asyncio.wait(players, timeout=seconds + 0.2)
    for player in waiting:
        player.cancel()
    await asyncio.gather(*done)
    return sum(seat.accepted for seat in seats) - before


def at_a_full_table(ledgers: Ledgers) -> Iterator[str]:
    with ledgers.copy_of("empty") as running:
        tokens = ready_for_load(running).tokens
        tables = open_shared_tables(running, FULL_TABLES, "bench")
        _, *turns = asyncio.run(_take_turns(running, tokens, tables))
    private, shared = map(median, zip(*turns, strict=True))
    ratio = median(at_full / at_private for at_private, at_full in turns)
    yield (
        f"CPU for a command, at a table of {SHARED_SPOTS} and at a private one: "
        f"{shared:.0f} against {private:.0f} µs, {ratio:.2f}x"
    )


async def _take_turns(
    running: Stack, tokens: list[str], tables: list[str]
) -> list[tuple[float, float]]:
    """For each turn, the site's microseconds for a private command and for a shared one."""
    pids, turns = running.pids, []
    async with client(running.site.port) as http:
        alone = [await ApiPlayer(http, token).sit(game="bench", socket=True) for token in tokens]
        together = []
        others = running.site.run("tokens", len(tables) * SHARED_SPOTS, "--chips", 100_000)
        for number, token in enumerate(others.split()):
            table, place = divmod(number, SHARED_SPOTS)
            together.append(await _Neighbour(http, token).sit(table=tables[table], socket=True))
            together[-1].spot = place + 1
        for _ in range(1 + TURNS):
            start = cpu_seconds(pids)
            private = (await load.drive(alone, TURN_SECONDS))["commands"]
            middle = cpu_seconds(pids)
            shared = await _play_at_full_tables(together, TURN_SECONDS)
            end = cpu_seconds(pids)
            turns.append(((middle - start) / private * 1e6, (end - middle) / shared * 1e6))
    return turns


def on_a_slow_disk(ledgers: Ledgers) -> Iterator[str]:
    with ledgers.copy_of("empty") as quick, ledgers.copy_of("empty", "slowed") as slow:
        _slow_down_syncs(slow)
        on_slow, on_quick = in_turn(*[under_load(ready_for_load(each)) for each in (slow, quick)])
    what = f"socket, with {SYNC_MICROSECONDS / 1000:g} ms added to each fsync and without"
    yield versus(what, on_slow, on_quick)


def _slow_down_syncs(running: Stack) -> None:
    if running.postgresql:
        # With no siblings required, PostgreSQL sleeps this long before each flush of its log.
        for setting in (f"commit_delay = {SYNC_MICROSECONDS}", "commit_siblings = 0"):
            database = running.site.environment["DATABASE_URL"].rpartition("/")[2]
            running.postgresql.query(f"ALTER DATABASE {database} SET {setting}")
    else:
        running.site.command = (sys.executable, "-m", slow_disk_casino.__name__)
        running.site.environment.setdefault("PYTHONPATH", str(ROOT))


def in_bytes_written(ledgers: Ledgers) -> Iterator[str]:
    """Only SQLite is measured, as PostgreSQL writes most of its pages minutes later."""
    if ledgers.postgresql:
        return
    with ledgers.copy_of("empty") as running:
        tokens = ready_for_load(running).tokens
        written, commands = asyncio.run(_play_counting_bytes(running, tokens))
    yield f"written to SQLite's files for a command: {written / commands / 1000:.1f} KB"


async def _play_counting_bytes(running: Stack, tokens: list[str]) -> tuple[int, float]:
    # Sockets are sent to, and not written to, so the writer's count of bytes is of files alone.
    [counts] = [
        Path(f"/proc/{pid}/io")
        for pid in descendants(running.site.server.pid)
        if "casino: writer" in Path(f"/proc/{pid}/cmdline").read_text()
    ]

    def written() -> int:
        return int(re.findall(r"wchar: (\d+)", counts.read_text())[0])

    async with client(running.site.port) as http:
        seats = [await ApiPlayer(http, token).sit(game="bench", socket=True) for token in tokens]
        await load.drive(seats, TURN_SECONDS)
        before = written()
        commands = (await load.drive(seats, TURNS * TURN_SECONDS))["commands"]
    return written() - before, commands
