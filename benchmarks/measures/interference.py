"""Another player's bets and pages, timed while one slow thing goes on.

To add a case, write a context manager that starts the slow thing, yields while it goes on and
then ends it, and list it in `CASES`.
"""

import asyncio
import json
import multiprocessing
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from statistics import median
from typing import NamedTuple

import aiohttp

from benchmarks import slow_requests, slow_writes
from benchmarks.ledgers import Ledgers
from benchmarks.slow_requests import MeasuredSite
from tests.support.api_client import ApiPlayer, client
from tests.support.site import SIGN_IN

BET_TARGET_SECONDS, PAGE_TARGET_SECONDS = 0.25, 0.5
PAUSE_SECONDS = 0.05  # The bystander waits this long between requests of one kind.


class SlowCase(NamedTuple):
    name: str
    going_on: Callable[[MeasuredSite], AbstractAsyncContextManager[object]]
    seconds: float = 3
    needs_postgresql: bool = False


CASES = [
    SlowCase("nothing", lambda target: nullcontext()),
    SlowCase("12 paused downloads", slow_requests.paused_downloads),
    SlowCase("12 cancelled downloads", slow_requests.cancelled_downloads),
    SlowCase("12 running downloads", slow_requests.running_downloads),
    SlowCase("40 sign-ins", slow_requests.sign_ins),
    SlowCase("40 sign-ups", slow_requests.sign_ups),
    SlowCase("12 resets, mail server silent", slow_requests.password_resets),
    SlowCase("40 coach requests", slow_requests.coach_requests),
    SlowCase("a locked table, 100 requests", slow_writes.locked_table, needs_postgresql=True),
    SlowCase("a locked wallet, 100 requests", slow_writes.locked_wallet, needs_postgresql=True),
    SlowCase("1,000 watchers at one table", slow_writes.watchers, seconds=8),
    SlowCase("casino rebuild", slow_writes.rebuild, seconds=8),
    SlowCase("casino tokens 5000", slow_writes.tokens, seconds=8),
    SlowCase("casino game, at 5,000 tables", slow_writes.changing_game, seconds=8),
    SlowCase("casino populate", slow_writes.populate, seconds=20),
]

_PREPARE = """
from tables.reading import history
from tables.writing import players
veteran, pit = Player.objects.get(username="veteran"), Player.objects.create_superuser("pit")
bystander = players.enrol(name="bystander", cents=10**9)
for number in range(12):
    Player.objects.create_user(f"forgetful{number}", f"{number}@example.org", "a long password")
print(json.dumps([
    players.issue_token(bystander, "benchmark"),
    f"sessionid={session_of(bystander)}",
    f"sessionid={session_of(veteran)}; consoleid={session_of(pit, console=True)}",
    [seat.round_id for seat in history.seats_of(veteran.pk)[:40]],
]))
"""


async def _time(act: Callable[[], Awaitable[object]], seconds: float) -> list[float]:
    """A request that is refused, or fails, counts as never answered."""
    times, end = [], time.perf_counter() + seconds
    while (start := time.perf_counter()) < end:
        try:
            await act()
            times.append(time.perf_counter() - start)
        except (RuntimeError, aiohttp.ClientError):
            times.append(float("inf"))
        await asyncio.sleep(PAUSE_SECONDS)
    return times


class _Bystander:
    """The player whose requests are timed.

    It runs in a process of its own, so that the work of causing a case does not delay it.
    """

    def __init__(self, port: int, token: str, cookie: str) -> None:
        self._port, self._token, self._cookie = port, token, cookie

    def visit(self, seconds: float) -> list[list[float]]:
        return asyncio.run(self._visit(seconds))

    async def _visit(self, seconds: float) -> list[list[float]]:
        async with client(self._port) as http:
            seats = [ApiPlayer(http, self._token), ApiPlayer(http, self._token)]
            sitting = [
                partial(seats[0].sit, game="side-0", socket=True),
                partial(seats[1].sit, game="side-1"),
            ]

            async def play(number: int) -> None:
                # Sitting down is timed too, since the slow thing may hold that up instead.
                seat = seats[number]
                await (seat.step() if hasattr(seat, "view") else sitting[number]())

            async def load_page() -> None:
                async with http.get("/lobby", headers={"Cookie": self._cookie}) as response:
                    response.raise_for_status()
                    await response.read()

            acts = (partial(play, 0), partial(play, 1), load_page)
            return await asyncio.gather(*(_time(act, seconds) for act in acts))


async def _measure(
    case: SlowCase, target: MeasuredSite, bystander: _Bystander, pool: Executor
) -> str:
    async with case.going_on(target):
        visit = pool.submit(bystander.visit, case.seconds)
        by_socket, by_rest, pages = await asyncio.wrap_future(visit)
    bets = by_socket + by_rest
    missed = max(bets) >= BET_TARGET_SECONDS or max(pages) >= PAGE_TARGET_SECONDS
    return f"{case.name}: bet {_spread(bets)}; page {_spread(pages)}{'; MISSED' * missed}"


def _spread(times: list[float]) -> str:
    return f"median {median(times) * 1000:.0f} ms, worst {max(times) * 1000:.0f} ms"


def of_slow_things(ledgers: Ledgers) -> Iterator[str]:
    with (
        ledgers.copy_of("regular") as running,
        slow_requests.silent_mail_server() as mail_url,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
    ):
        token, cookie, cookies, rounds = json.loads(running.site.python(SIGN_IN + _PREPARE))
        running.site.environment["EMAIL_URL"] = mail_url
        running.start()
        target = MeasuredSite(running, cookies, rounds)
        bystander = _Bystander(running.site.port, token, cookie)
        for case in CASES:
            if running.postgresql or not case.needs_postgresql:
                # This visit is not timed. It lets caches fill, and the last case's work end.
                pool.submit(bystander.visit, 1).result()
                yield asyncio.run(_measure(case, target, bystander, pool))
