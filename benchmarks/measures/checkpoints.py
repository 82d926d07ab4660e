"""What checkpoints cost on a site of one day, and on one with years of them and of idle players."""

import json
import math
from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.ledgers import Ledgers
from benchmarks.measures.pages import Visitor
from benchmarks.meters import seconds

_DOWNLOADS = """
key = session_of(Player.objects.create_superuser("pit"), console=True)
print(json.dumps([f"consoleid={key}", {
    "download the latest": "/admin/audits/latest-checkpoint.jsonl",
    "download them all": "/admin/audits/checkpoints.jsonl",
}]))
"""


def as_they_pile_up(ledgers: Ledgers) -> Iterator[str]:
    young = _costs(ledgers, 1_440, 100)
    old = _costs(ledgers, *(math.ceil(size * ledgers.scale) for size in (236_000, 50_000)))
    for label, before in young.items():
        yield f"{label}: {before:.1f} ms, then {old[label]:.1f} ms, {old[label] / before:.2f}x"


def _costs(ledgers: Ledgers, checkpoints: int, idle_players: int) -> dict[str, float]:
    with ledgers.copy_of("empty") as running:
        calls = f"pile_up({checkpoints}, {idle_players}); print_costs()"
        output = running.site.python(f"from benchmarks.checkpointing import *; {calls}")
        costs: dict[str, float] = json.loads(output)
        visitor = Visitor(running, _DOWNLOADS)
        for page in visitor.pages:
            costs[page] = median(seconds(partial(visitor.fetch, page)) for _ in range(3)) * 1000
    return costs
