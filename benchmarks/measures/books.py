"""The commands that read the whole ledger, and the audit of what is new."""

import resource
from collections.abc import Iterator
from statistics import median

from benchmarks.ledgers import Ledgers
from benchmarks.meters import cost

# The larger site has fifty times the events. These players give it over forty times the streams.
IDLE_PLAYERS = {"100k": 0, "5m": 2_800}
NEW_ROUNDS = 1_000
_ENROL = "from tables.writing import bots; bots.enrol({}, 0)"
_PLAY = f"from tables.writing import bots; bots.play({NEW_ROUNDS}, 8, lambda done: None)"
_COUNT = """
from django.db import connection
from ledger.store import LAST_VERSIONS_SQL
cursor = connection.cursor()
cursor.execute(f"SELECT sum(version), count(*) FROM ({LAST_VERSIONS_SQL}) ends")
print("{:,} events in {:,} streams".format(*cursor.fetchone()))
"""


def _prove(ledgers: Ledgers, size: str) -> Iterator[str]:
    with ledgers.copy_of(size) as running:
        for arguments in (["audit"], ["rebuild"], ["export"], ["verify", "export"]):
            seconds, memory = cost(running.site, *arguments, output=arguments[0])
            yield f"{arguments[0]}, {size} events: {seconds:.1f} s, {memory:.0f} MB"


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def of_new_play(ledgers: Ledgers) -> Iterator[str]:
    """The median of three audits of the same amount of new play, on a small and a large site."""
    medians = []
    for size, idle_players in IDLE_PLAYERS.items():
        with ledgers.copy_of(size) as running:
            site, times = running.site, []
            site.python(_ENROL.format(idle_players))
            # A copied PostgreSQL records a restore at its first command, which ends any mark.
            site.python(_PLAY)
            site.run("checkpoint")
            site.run("audit")
            described = site.python(_COUNT).strip()
            for _ in range(3):
                site.python(_PLAY)
                site.run("checkpoint")
                before = _children_cpu_seconds()
                seconds, _ = cost(site, "audit", "--new")
                times.append((seconds, _children_cpu_seconds() - before))
                if "Taken on trust" not in (site.folder / "output").read_text():
                    raise RuntimeError("The audit did not start from its mark.")
        seconds, cpu = map(median, zip(*times, strict=True))
        medians.append((seconds, cpu))
        took = f"{seconds:.2f} s, {cpu:.2f} s of CPU"
        yield f"audit --new, {NEW_ROUNDS:,} rounds on {described}: {took}"
    by_time, by_cpu = (large / small for small, large in zip(*medians, strict=True))
    yield f"audit --new, large against small: {by_time:.2f}x, and {by_cpu:.2f}x by CPU"


def on_a_million(ledgers: Ledgers) -> Iterator[str]:
    yield from _prove(ledgers, "100k")
    yield from _prove(ledgers, "1m")


def on_ten_million(ledgers: Ledgers) -> Iterator[str]:
    yield from _prove(ledgers, "10m")
