"""2,000 players at shared tables, or in rooms: the time from a command to every seat seeing it."""

import asyncio
import gc
import json
import random
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import aiohttp

from benchmarks.ledgers import Ledgers
from benchmarks.meters import megabytes
from tests.support.api_client import ApiPlayer, Json, client
from tests.support.stacks import Stack

PLAYERS, SPOTS, ROOM_MEMBERS = 2000, 7, 20
# The measure lasts more than a minute, so that a checkpoint is signed during it.
WARM_UP_SECONDS, SECONDS = 10, 70
ROOM_BOTS = 5


class _Timings:
    def __init__(self) -> None:
        # For each command's id: when it was sent, and how many players must see it.
        self.sent: dict[str, tuple[float, int]] = {}
        self.seen: defaultdict[str, list[float]] = defaultdict(list)
        self.refused = 0


class _CrowdPlayer(ApiPlayer):
    async def listen(self, timings: _Timings, moved: asyncio.Event) -> None:
        async for frame in self._socket():
            message: Json = json.loads(frame.data)
            self.view = message.get("view") or self.view
            timings.refused += "error" in message
            for event in message.get("events", ()):
                if command := event.get("command", {}).get("id"):
                    timings.seen[command].append(time.perf_counter())
            moved.set()

    async def play(self, spot: int, seats: int, timings: _Timings, moved: asyncio.Event) -> None:
        while True:
            moved.clear()
            if not self.has_decision():
                await moved.wait()
                continue
            await asyncio.sleep(random.uniform(1, 3))
            if self.has_decision():
                command = self.next_command({str(spot): 100})
                command |= {"id": uuid.uuid4().hex, "version": self.view["version"]}
                timings.sent[command["id"]] = time.perf_counter(), seats
                await self._socket().send_json(command)

    def _socket(self) -> aiohttp.ClientWebSocketResponse:
        if self.socket is None:
            raise RuntimeError("not seated")
        return self.socket


class _Place(NamedTuple):
    token: str
    table: str
    spot: int
    room: str = ""


async def _follow_room(http: aiohttp.ClientSession, place: _Place) -> None:
    """Takes the room's standings as they change, as a member's page does."""
    headers = {"Authorization": f"Token {place.token}"}
    async with http.ws_connect(f"/ws/rooms/{place.room}", headers=headers) as socket:
        async for _ in socket:
            pass
    raise RuntimeError("the site closed a room's socket")


async def _gather(running: Stack, places: list[_Place]) -> str:
    timings, tasks = _Timings(), []
    async with client(running.site.port) as http:
        seats_at = Counter(place.table for place in places)
        for place in places:
            patron = await _CrowdPlayer(http, place.token).sit(table=place.table, socket=True)
            seats, moved = seats_at[place.table], asyncio.Event()
            tasks.append(asyncio.create_task(patron.listen(timings, moved)))
            tasks.append(asyncio.create_task(patron.play(place.spot, seats, timings, moved)))
            if place.room:
                tasks.append(asyncio.create_task(_follow_room(http, place)))
        await asyncio.sleep(WARM_UP_SECONDS)
        gc.disable()  # Pauses of the load generator itself would count against the site.
        start, memory = time.perf_counter(), 0.0
        timings.refused = 0
        for _ in range(SECONDS // 10):
            await asyncio.sleep(10)
            memory = max(memory, await asyncio.to_thread(megabytes, running.pids))
        end = time.perf_counter()
        await asyncio.sleep(2)
        gc.enable()
        for task in tasks:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task
    delays = sorted(
        (max(seen) - sent) * 1000 if len(seen := timings.seen[command]) >= seats else float("inf")
        for command, (sent, seats) in timings.sent.items()
        if start <= sent <= end
    )
    # Only the bots' commands are seen without having been sent from here.
    by_bots = sum(start <= timings.seen[id][0] <= end for id in timings.seen.keys() - timings.sent)
    return (
        f"{len(places)} players, {len(delays) / (end - start):.0f} commands a second"
        f"{f' and {by_bots / (end - start):.0f} by bots' if by_bots else ''}, "
        f"{timings.refused} refused: p50 {delays[len(delays) // 2]:.1f} ms, "
        f"p99 {delays[len(delays) * 99 // 100]:.1f} ms, worst {delays[-1]:.0f} ms, "
        f"{memory:.0f} MB in all"
    )


def open_shared_tables(running: Stack, count: int, game: str) -> list[str]:
    tables = [f"crowd-{number}" for number in range(count)]
    running.site.python(
        "from tables.writing.operating import open_table\n"
        f"for table in {tables}:\n"
        f"    open_table(table, {game!r}, None, 'benchmark')"
    )
    return tables


def at_shared_tables(ledgers: Ledgers) -> Iterator[str]:
    with ledgers.copy_of("empty") as running:
        tables = open_shared_tables(running, -(-PLAYERS // SPOTS), "classic")
        tokens = running.site.run("tokens", PLAYERS).split()
        running.start()
        places = [
            _Place(token, tables[number // SPOTS], number % SPOTS + 1)
            for number, token in enumerate(tokens)
        ]
        yield asyncio.run(_gather(running, places))


async def _start_tournaments(port: int, tokens: list[str], bots: int = 0) -> list[_Place]:
    places = []
    async with client(port) as http:
        rooms = []
        for first in range(0, len(tokens), ROOM_MEMBERS):
            members = [ApiPlayer(http, token) for token in tokens[first : first + ROOM_MEMBERS]]
            wanted = {"game": "classic", "chips": 100_000, "rounds": 50}
            room = await members[0].call("POST", "rooms", wanted)
            for member in members[1:]:
                await member.call("POST", f"rooms/{room['id']}/join", {"invite": room["invite"]})
            if bots:
                await members[0].call("POST", f"rooms/{room['id']}/bots", {"count": bots})
            rooms.append((room["id"], members, tokens[first : first + ROOM_MEMBERS]))
        for room_id, members, own_tokens in rooms:
            await members[0].call("POST", f"rooms/{room_id}/start", {})
            for member, token in zip(members, own_tokens, strict=True):
                table, spot = await member.sit_in_room(room_id)
                places.append(_Place(token, table, spot, room_id))
    return places


def in_rooms(ledgers: Ledgers) -> Iterator[str]:
    with ledgers.copy_of("empty") as running:
        tokens = running.site.run("tokens", PLAYERS).split()
        running.start()
        places = asyncio.run(_start_tournaments(running.site.port, tokens))
        yield f"{PLAYERS // ROOM_MEMBERS} rooms, {asyncio.run(_gather(running, places))}"


def in_rooms_with_bots(ledgers: Ledgers) -> Iterator[str]:
    with ledgers.copy_of("empty") as running:
        tokens = running.site.run("tokens", PLAYERS).split()
        running.start()
        places = asyncio.run(_start_tournaments(running.site.port, tokens, ROOM_BOTS))
        measured = asyncio.run(_gather(running, places))
        yield f"{PLAYERS // ROOM_MEMBERS} rooms with {ROOM_BOTS} bots each, {measured}"
