"""The commands that read the whole ledger."""

from collections.abc import Iterator

from benchmarks.ledgers import Ledgers
from benchmarks.meters import cost


def _prove(ledgers: Ledgers, size: str) -> Iterator[str]:
    with ledgers.copy_of(size) as running:
        for arguments in (["audit"], ["rebuild"], ["export"], ["verify", "export"]):
            seconds, memory = cost(running.site, *arguments, output=arguments[0])
            yield f"{arguments[0]}, {size} events: {seconds:.1f} s, {memory:.0f} MB"


def on_a_million(ledgers: Ledgers) -> Iterator[str]:
    yield from _prove(ledgers, "100k")
    yield from _prove(ledgers, "1m")


def on_ten_million(ledgers: Ledgers) -> Iterator[str]:
    yield from _prove(ledgers, "10m")
