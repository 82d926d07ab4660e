"""Disk, starting and stopping, deadlines, and the smaller commands."""

import asyncio
import json
import signal
from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks import load
from benchmarks.ledgers import Ledgers
from benchmarks.measures.commands import ready_for_load
from benchmarks.meters import seconds
from tests.support.api_client import ApiPlayer, client
from tests.support.site import ROOT
from tests.support.stacks import Stack

_SIZE = """
from django.db import connection
from tables.models import Round
with connection.cursor() as cursor:
    if connection.vendor == "sqlite":
        cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    else:
        cursor.execute("VACUUM (TRUNCATE false) tables_table")
        cursor.execute("SELECT pg_database_size(current_database())")
    print(cursor.fetchone()[0], Round.objects.count())
"""


def disk(ledgers: Ledgers) -> Iterator[str]:
    """How much the database grows for each one-hand round.

    It is measured with short player ids and with longer ones, since events repeat the ids.
    """
    for earlier_players in (1, 2000):
        with ledgers.copy_of("empty") as running:
            running.site.run("tokens", earlier_players)
            target = ready_for_load(running)
            # Play first, untimed: PostgreSQL only reuses the space of old rows after it has
            # vacuumed.
            asyncio.run(load.measure(*target, seconds=20))
            before, played = map(int, running.site.python(_SIZE).split())
            asyncio.run(load.measure(*target, seconds=15))
            after, rounds = map(int, running.site.python(_SIZE).split())
        size = (after - before) / (rounds - played)
        yield f"disk, player ids from {earlier_players}: {size:.0f} bytes a round"


async def _first_bet(port: int, token: str) -> None:
    async with client(port) as http:
        seat = await ApiPlayer(http, token).sit(game="classic")
        if "error" in (reply := await seat.send({"type": "bet", "bets": {"1": 100}})):
            raise RuntimeError(reply)


def _start_and_stop(running: Stack, token: str) -> tuple[float, float]:
    site = running.site
    start = seconds(lambda: (site.serve(), asyncio.run(_first_bet(site.port, token))))
    site.server.send_signal(signal.SIGINT)
    return start, seconds(site.server.wait)


def starting(ledgers: Ledgers) -> Iterator[str]:
    with ledgers.copy_of("1m") as running:
        token = running.site.run("tokens", 1).strip()
        _, *later = [_start_and_stop(running, token) for _ in range(4)]
    start, stop = map(median, zip(*later, strict=True))
    yield f"serve, to the first bet: {start:.2f} s; Ctrl-C: {stop:.2f} s"


def deadlines(ledgers: Ledgers) -> Iterator[str]:
    with ledgers.copy_of("empty") as running:
        running.start()
        found = json.loads(running.site.python("from tests.support.deadlines import *; main(1000)"))
    yield f"{found['acted_on']} deadlines together: all acted on in {found['seconds']:.2f} s"


def small_commands(ledgers: Ledgers) -> Iterator[str]:
    with ledgers.copy_of("1m") as running:
        site = running.site
        cases = (ROOT / "tests/tables/blackjack/cases/rounds.jsonl").read_text()
        (site.folder / "50-rounds").write_text(cases)
        (site.folder / "50000-rounds").write_text(cases * 1000)
        record = site.python(
            "from ledger.codec import encode; from tables import models\n"
            "from tables.reading.stored_rounds import record_of\n"
            "print(encode(record_of(models.Round.objects.first())).decode())"
        )
        (site.folder / "one-record").write_text(record)
        commands = [
            "referee 50-rounds",
            "referee 50000-rounds",
            "verify one-record",
            "odds",
            "odds decks=8 max_hands=4 surrender=true peek=ace",
            "simulate --rounds 200000",
            "tokens 1",
            "tokens 2000",
            "game classic decks=8",
            "populate --rounds 10000",
            "checkpoint",
        ]
        for command in commands + ([] if running.postgresql else ["backup copy", "restore copy"]):
            yield f"casino {command}: {seconds(partial(site.run, *command.split())):.1f} s"
