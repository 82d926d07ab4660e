"""How fast a backlog of ended rounds reaches a webhook, and what that costs the worker."""

import json
from collections.abc import Iterator

from benchmarks.ledgers import Ledgers

_RECEIVERS = {"a quick receiver": (0, 20_000), "a 50 ms receiver": (0.05, 5_000)}


def to_receivers(ledgers: Ledgers) -> Iterator[str]:
    for label, (seconds, items) in _RECEIVERS.items():
        with ledgers.copy_of("empty") as running:
            code = f"from benchmarks.posting import *; print_rates({items}, {seconds})"
            rates = json.loads(running.site.python(code))
        yield (
            f"{label}: {rates['a second']:,.0f} deliveries a second, "
            f"{rates['a CPU-second']:,.0f} per CPU-second of the sender"
        )
