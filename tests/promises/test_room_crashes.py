"""A tournament of two tables, with processes killed at its start, in play and at its end."""

import asyncio
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress

import aiohttp

from tests.support.api_client import client
from tests.support.services import until
from tests.support.soak import (
    PATIENCE_SECONDS,
    PersistentPlayer,
    SoakReport,
    check_ledger,
    kill_and_restart,
)

MEMBERS, ROUNDS, STACK = 8, 3, 100_000


def events_of(running, room):
    rows = running.query(f"SELECT type FROM ledger_event WHERE stream = 'room:{room}'")
    return Counter(kind for (kind,) in rows)


async def insist(player, method, path, body=None):
    while True:
        with suppress(aiohttp.ClientError, OSError):
            answer = await player.call(method, path, body)
            if answer.get("error", {}).get("code") != "unavailable":
                return answer
        await asyncio.sleep(0.05)


async def play_a_tournament(running, tokens, report):
    chance, stop = random.Random(21), asyncio.Event()
    at_start, in_play, at_end = (
        ("pages", "postgresql", "worker") if running.postgresql else ("pages", "writer", "celery")
    )

    async def kill(victim):
        await asyncio.to_thread(kill_and_restart, running, victim, chance)

    async def until_settled(rounds):
        while len(report.settlements) < rounds:
            await asyncio.sleep(0.005)

    async with AsyncExitStack() as cleanup, asyncio.timeout(PATIENCE_SECONDS):
        sessions = [await cleanup.enter_async_context(client(port)) for port in running.web]
        host, *guests = members = [PersistentPlayer(sessions, each, report) for each in tokens]
        room = await host.call("POST", "rooms", {"game": "cup", "chips": STACK, "rounds": ROUNDS})
        path = f"rooms/{room['id']}"
        for guest in guests:
            await guest.call("POST", f"{path}/join", {"invite": room["invite"]})
        starts = [insist(host, "POST", f"{path}/start", {}) for _ in range(4)]
        await asyncio.gather(kill(at_start), *starts)

        async with asyncio.TaskGroup() as players:
            spots = [(await member.sit_in_room(room["id"]))[1] for member in members]
            for number, (member, spot) in enumerate(zip(members, spots, strict=True)):
                players.create_task(member.play(spot, number % 2 == 0, stop))
            await until_settled(1)
            await kill(in_play)
            await until_settled(2 * ROUNDS)
            await kill(at_end)
            while (room := await insist(host, "GET", path))["status"] != "ended":
                await asyncio.sleep(0.05)
            stop.set()
        histories = [(await insist(each, "GET", "rounds"))["results"] for each in members]
    ids = [member.view["you"]["player"] for member in members]
    return room, dict(zip(ids, histories, strict=True))


def test_kills_leave_one_start_one_result_and_every_chip(either):
    site, report = either.site, SoakReport()
    site.run("game", "cup", "bet_seconds=60", "turn_seconds=60", "shuffle_seconds=0")
    tokens = site.run("tokens", MEMBERS).split()
    with ThreadPoolExecutor() as thread:  # Playwright may hold this thread's event loop.
        playing = thread.submit(asyncio.run, play_a_tournament(either, tokens, report))
        room, histories = playing.result()

    events = events_of(either, room["id"])
    assert (events["room_started"], events["room_ended"]) == (1, 1)
    assert {len(rounds) for rounds in histories.values()} == {ROUNDS}
    assert {each["player"]: each["chips"] for each in room["standings"]} == {
        player: STACK + sum(each["net"] for each in rounds) for player, rounds in histories.items()
    }
    check_ledger(either, report)
    assert (report.lost, report.doubled_or_unanswered) == (0, 0)


MAKE_FOR_THE_HOUSE = """
from ledger import clock
from tables.rooms import house
from tables.writing.players import enrol
from tables.writing.unit import unit_of_work
players = [enrol().pk for _ in range(2)]
with unit_of_work():  # No sweep can see it before its members are in.
    room = house.make("Friday", "classic", 10_000, 3, clock.now() + clock.SECOND, name="friday")
    for player in players:
        house.enter("friday", player)
print(room)
"""


def test_the_houses_tournament_starts_once_though_its_clock_is_killed(either):
    with either.site.clock_stopped():
        room = either.site.python(MAKE_FOR_THE_HOUSE).strip()

    def starts():
        return events_of(either, room)["room_started"]

    clocks = "worker" if either.postgresql else "celery"
    kill_and_restart(either, clocks, random.Random(21))
    until(starts)
    kill_and_restart(either, clocks, random.Random(21))
    assert starts() == 1
