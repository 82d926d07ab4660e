"""`make soak`: plays through kills, rollbacks and clock steps, and then checks the ledger."""

import argparse
import asyncio
import json
import os
import random
import signal
import tempfile
import uuid
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

import aiohttp

from tests.support.api_client import ApiPlayer, Json, client
from tests.support.clock_steps import OFFSETS, TURN_SECONDS, AbsentPlayer, set_clock, steppable_site
from tests.support.parts import KINDS, has_ended, parts_of
from tests.support.rollbacks import undone
from tests.support.services import until
from tests.support.stacks import Stack, stack

PLAYERS = 8
PATIENCE_SECONDS = 120
# How long a player waits before each command.
BRISK_SECONDS, LEISURELY_SECONDS = 0.01, 0.4
# How long a player who has no move waits before looking again.
LOOK_SECONDS = 0.05
_COMMANDS_IN_LEDGER = """
SELECT stream, version, payload FROM ledger_event
WHERE stream LIKE 'table:%' AND payload LIKE '%"id":%'
"""
_RESTORES_IN_LEDGER = """
SELECT count(*) FROM ledger_event WHERE stream = 'casino' AND type = 'site_restored'
"""


@dataclass
class SoakReport:
    kills: Counter[str] = field(default_factory=Counter)
    answered: list[tuple[str, int, int, str]] = field(default_factory=list)
    resent: int = 0
    lost: int = 0
    doubled_or_unanswered: int = 0
    audit: str = ""
    rollbacks: int = 0
    # The answered commands that a rollback was allowed to lose.
    undone: set[tuple[str, int, int, str]] = field(default_factory=set)
    # The seed and time of each settled round.
    settlements: set[tuple[str, str]] = field(default_factory=set)
    seeds_played_again: int = 0
    restores_recorded: int = 0
    # How long the absent player's turn lasted, for each step of the clock.
    absent_turn_seconds: list[float] = field(default_factory=list)


class PersistentPlayer(ApiPlayer):
    """Sends each command again, to any web process, until it has an answer."""

    pause = BRISK_SECONDS

    def __init__(
        self, sessions: list[aiohttp.ClientSession], token: str, report: SoakReport
    ) -> None:
        super().__init__(sessions[0], token)
        self._sessions, self._report = sessions, report

    async def play(self, spot: int, by_socket: bool, stop: asyncio.Event) -> None:
        table, player = self.view["table"], self.view["you"]["player"]
        while not stop.is_set():
            await asyncio.sleep(self.pause)
            if not self.has_decision():
                await asyncio.sleep(LOOK_SECONDS)
                with suppress(aiohttp.ClientError, KeyError):
                    self.http = random.choice(self._sessions)
                    view = await self.call("GET", f"tables/{table}")
                    self.view = view if view["table"] else self.view
                continue
            command = self.next_command({str(spot): 100})
            command |= {"id": uuid.uuid4().hex, "version": self.view["version"]}
            async with asyncio.timeout(PATIENCE_SECONDS):
                reply = await self._insist(command, by_socket)
            if "events" in reply:
                version = reply["events"][0]["version"]
                self._report.answered.append((table, version, player, command["id"]))
                self._report.settlements.update(
                    (event["seed"], f"{event['at']} {event.get('ahead')}")
                    for event in reply["events"]
                    if event["type"] == "round_settled"
                )

    async def _insist(self, command: Json, by_socket: bool) -> Json:
        while True:
            with suppress(aiohttp.ClientError, aiohttp.WSMessageTypeError, OSError):
                if by_socket and self.socket is None:
                    address = f"/ws/tables/{self.view['table']}"
                    self.socket = await self.http.ws_connect(address, headers=self.headers)
                reply = await self.send(command)
                if reply.get("error", {}).get("code") != "unavailable":
                    return reply
            self._report.resent += 1
            if self.socket:
                await self.socket.close()
            self.socket, self.http = None, random.choice(self._sessions)
            await asyncio.sleep(0.1)


def kill_and_restart(running: Stack, victim: str, chance: random.Random) -> None:
    site = running.site
    if victim == "postgresql" and running.postgresql:
        running.postgresql.kill()
        running.postgresql.start()
    elif victim == "worker":
        running.replace_worker()
    else:
        port = chance.choice(sorted(running.web))
        server = running.web[port]
        parts = until(lambda: victim in (found := parts_of(server.pid)) and found)
        os.kill(parts[victim], signal.SIGKILL)
        # The others must stop by themselves.
        server.wait(PATIENCE_SECONDS)
        until(lambda: all(map(has_ended, parts.values())))
        running.web[port] = site.serve(port=port)


async def _play_through(
    running: Stack, kills: int, rollbacks: int, clock_steps: int, seed: int, report: SoakReport
) -> None:
    chance, stop = random.Random(seed), asyncio.Event()
    victims = list(KINDS)
    if running.postgresql:
        victims = ["worker", "postgresql", *[kind for kind in KINDS if kind != "celery"]]
    absent_token, *tokens = running.site.run("tokens", 1 + PLAYERS, "--chips", 10**6).split()
    sessions = [client(port) for port in running.web]
    seats = [PersistentPlayer(sessions, token, report) for token in tokens]

    async def everyone_moves_on() -> None:
        seen = len(report.answered)
        async with asyncio.timeout(PATIENCE_SECONDS):
            while len({each[2] for each in report.answered[seen:]}) < PLAYERS:
                await asyncio.sleep(0.05)

    async def roll_back() -> None:
        first, rollback = len(report.answered), ExitStack()
        await asyncio.to_thread(rollback.enter_context, undone(running))
        # This is enough play to end most of the rounds that are open in the copy.
        for _ in range(3):
            await everyone_moves_on()
        await asyncio.to_thread(rollback.close)
        report.undone.update(report.answered[first:])
        report.rollbacks += 1

    async def step_clock_up_to(count: int) -> None:
        turns = report.absent_turn_seconds
        while len(turns) < count:
            absent = await AbsentPlayer(sessions[0], absent_token).sit(game="absent", socket=True)
            await absent.begin_turn()
            set_clock(running.site, OFFSETS[len(turns) % len(OFFSETS)])
            turn = asyncio.create_task(absent.seconds_until_stood())
            # Play is brisk as the step reaches each process. The rest of the turn is only a wait.
            for _ in range(3):
                await everyone_moves_on()
            for seat in seats:
                seat.pause = LEISURELY_SECONDS
            turns.append(await turn)
            for seat in seats:
                seat.pause = BRISK_SECONDS
            await everyone_moves_on()

    async with asyncio.TaskGroup() as players:
        for number, seat in enumerate(seats):
            shared = number < 3
            await seat.sit(game="soak", table="soak" if shared else "")
            players.create_task(seat.play(number + 1 if shared else 1, number % 2 == 0, stop))
        for number in range(kills):
            await everyone_moves_on()
            await step_clock_up_to(number * clock_steps // kills)
            await asyncio.sleep(chance.random() / 2)
            victim = victims[number % len(victims)]
            await asyncio.to_thread(kill_and_restart, running, victim, chance)
            report.kills[victim] += 1
            while report.rollbacks < (number + 1) * rollbacks // kills:
                await roll_back()
        await everyone_moves_on()
        await step_clock_up_to(clock_steps)
        stop.set()
    for session in sessions:
        await session.close()


def soak(
    running: Stack, kills: int, seed: int, rollbacks: int = 0, clock_steps: int = 0
) -> SoakReport:
    """Runs the soak. For `clock_steps`, the site must have been made by `steppable_site`."""
    site, report = running.site, SoakReport()
    site.run("game", "soak", "bet_seconds=1", "turn_seconds=2", "shuffle_seconds=1")
    if clock_steps:
        site.run("game", "absent", f"private_turn_seconds={TURN_SECONDS}")
    site.run("table", "soak", "--game", "soak")
    asyncio.run(_play_through(running, kills, rollbacks, clock_steps, seed, report))
    check_ledger(running, report)
    return report


def check_ledger(running: Stack, report: SoakReport) -> None:
    """Looks for each answered command in the ledger, audits it, and notes what it finds."""
    answered, ours = set(report.answered), {each[2] for each in report.answered}
    stored = Counter(
        (stream.removeprefix("table:"), version, command["actor"], command["id"])
        for stream, version, payload in running.query(_COMMANDS_IN_LEDGER)
        if (command := json.loads(payload)["command"])["actor"] in ours
    )
    report.lost = len(answered - set(stored) - report.undone)
    report.doubled_or_unanswered = stored.total() - len(answered & set(stored))
    report.seeds_played_again = len(report.settlements) - len(dict(report.settlements))
    [(report.restores_recorded,)] = running.query(_RESTORES_IN_LEDGER)
    report.audit = running.site.run("audit").strip()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100, help="for each of the two stacks")
    parser.add_argument("--rollbacks", type=int, default=5, help="spread among the kills")
    parser.add_argument("--clock-steps", type=int, default=12, help="spread among the kills")
    parser.add_argument("--seed", type=int, default=21)
    parser.add_argument("--only", choices=["sqlite", "postgresql"])
    chosen = parser.parse_args()
    for full in {None: (False, True), "sqlite": (False,), "postgresql": (True,)}[chosen.only]:
        with (
            tempfile.TemporaryDirectory() as folder,
            stack(Path(folder), full=full, make_site=steppable_site) as made,
        ):
            made.start(web=2, workers=2)
            found = soak(made, chosen.kills, chosen.seed, chosen.rollbacks, chosen.clock_steps)
        turns = found.absent_turn_seconds
        cut_short = sum(seconds < TURN_SECONDS for seconds in turns)
        print(
            f"{made.name}: kills {dict(found.kills)}, {len(found.answered)} commands answered, "
            f"{found.resent} resendings, {found.lost} lost, {found.doubled_or_unanswered} doubled "
            f"or unanswered; {found.rollbacks} rollbacks, {found.restores_recorded} noticed, "
            f"{found.seeds_played_again} seeds played again; {len(turns)} clock steps, "
            f"{cut_short} turns cut short.\n{found.audit}",
            flush=True,
        )
        miscounted = found.restores_recorded != found.rollbacks
        wrong = found.lost + found.doubled_or_unanswered + found.seeds_played_again + cut_short
        if wrong or miscounted:
            raise SystemExit(1)
