"""What the feed costs play, as the site's CPU time for each command with a reader and without."""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack
from statistics import median

import aiohttp

from benchmarks import load
from benchmarks.ledgers import Ledgers
from benchmarks.measures.commands import ready_for_load
from benchmarks.meters import cpu_seconds
from tests.support.api_client import ApiPlayer, client
from tests.support.stacks import Stack

TURNS = 9
TURN_SECONDS = 2
POLL_SECONDS = 0.5
_MAKE_READER = """
from casino.integration import keys
from casino.integration.models import OutsidePlayer
from ledger.models import Player
Player.objects.update(is_outside=True)
for player in Player.objects.all():
    OutsidePlayer.objects.create(player=player, outside_id=f"member-{player.pk}")
print(keys.make("bench", ["feed"]))
"""


class _Reader:
    def __init__(self, http: aiohttp.ClientSession, key: str) -> None:
        self.http, self.headers = http, {"Authorization": f"Bearer {key}"}
        self.cursor, self.items = "", 0

    async def catch_up(self) -> None:
        while True:
            address = f"/api/v1/operator/feed?limit=1000&after={self.cursor}"
            async with self.http.get(address, headers=self.headers, raise_for_status=True) as got:
                page = await got.json()
            self.cursor, self.items = page["next"], self.items + len(page["results"])
            if len(page["results"]) < 1000:
                return


def cost_to_play(ledgers: Ledgers) -> Iterator[str]:
    with ExitStack() as cleanup:
        sites = [cleanup.enter_context(ledgers.copy_of("empty", name)) for name in ("off", "on")]
        tokens = [ready_for_load(running).tokens for running in sites]
        key = sites[1].site.python(_MAKE_READER).strip()
        yield asyncio.run(_compare(sites, tokens, key))


async def _compare(sites: list[Stack], tokens: list[list[str]], key: str) -> str:
    """The sites take short turns, so that a slow moment affects both."""
    async with client(sites[0].site.port) as unread, client(sites[1].site.port) as read:
        seats = [
            [await ApiPlayer(http, token).sit(game="bench", socket=True) for token in some]
            for http, some in zip((unread, read), tokens, strict=True)
        ]
        reader = _Reader(read, key)
        _, *turns = [
            (await _turn(sites[0], seats[0], None), await _turn(sites[1], seats[1], reader))
            for _ in range(1 + TURNS)
        ]
    if not reader.items:
        raise RuntimeError("the feed gave no item")
    without, with_reader = map(median, zip(*turns, strict=True))
    ratios = sorted(on / off for off, on in turns)
    return (
        f"CPU for a command, with a reader ({reader.items} items) and with none: "
        f"{with_reader:.0f} against {without:.0f} µs, {median(ratios):.2f}x "
        f"(turns from {ratios[0]:.2f}x to {ratios[-1]:.2f}x)"
    )


async def _turn(running: Stack, seats: list[ApiPlayer], reader: _Reader | None) -> float:
    """Microseconds of CPU for each command, in the site and its services."""
    pids = running.pids
    before = cpu_seconds(pids)
    playing = asyncio.create_task(load.drive(seats, TURN_SECONDS))
    while not playing.done():
        await asyncio.wait([playing], timeout=POLL_SECONDS)
        if reader:
            await reader.catch_up()
    return (cpu_seconds(pids) - before) / playing.result()["commands"] * 1e6
