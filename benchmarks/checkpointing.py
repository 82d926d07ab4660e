"""Makes and times checkpoints. The functions run in the site's process, through `Site.python`."""

import json
from collections.abc import Callable
from statistics import median

import time_machine
from django.db import transaction

from benchmarks.meters import seconds
from casino.proof.checkpoints import stored, trust
from casino.proof.checkpoints.pins import pinned_heads
from casino.proof.checkpoints.signing import sign_checkpoint
from casino.proof.checks.findings import Findings
from casino.proof.models import StoredCheckpoint
from ledger import checkpoints, clock, sql
from ledger.codec import encode
from tables.writing import players

A_DAY, NIGHTS = 1440, 28
_HEADS = 4


def pile_up(count: int, idle_players: int) -> None:
    """Adds players who never come back, and checkpoints that each sign a few heads again."""
    with transaction.atomic():
        # Within one transaction PostgreSQL cannot see tables grow, and would keep scanning them.
        sql.tune_transaction()
        for _ in range(idle_players):
            players.enrol()
    last, site_key = sign_checkpoint(), stored.current_key()
    assert last
    with transaction.atomic():
        for _ in range(count):
            last = checkpoints.sign(site_key, last, clock.now(), last.heads[:_HEADS], 0)
            line = encode(last).decode()
            StoredCheckpoint.objects.create(number=last.checkpoint, at=last.at, line=line)


def print_costs() -> None:
    """Prints the milliseconds of signing, and of the checkpoints' part in a night's audit."""
    newest, findings = stored.newest_number(), Findings()
    marked = max(newest - A_DAY, 1)
    mark = checkpoints.ChainEnd.at(checkpoints.decode(next(stored.lines(marked, marked))))

    def check_a_day() -> None:
        with pinned_heads(trust.checkpoints_since(mark, newest, None, findings)):
            pass

    def check_a_slice() -> None:
        trust.recheck_links(1, newest // NIGHTS + 1, findings)

    costs = {
        "check a day's": _milliseconds(check_a_day),
        "check a slice": _milliseconds(check_a_slice),
    }
    if findings.faults:
        raise RuntimeError(findings.faults[0])
    for label, recent in (("sign a minute's", True), ("sign, looking at every stream", False)):
        costs[label] = median(_signing(recent=recent) for _ in range(7))
    print(json.dumps(costs))


def _signing(*, recent: bool) -> float:
    an_hour_on = clock.to_datetime(stored.newest_time() + clock.HOUR)
    with time_machine.travel(an_hour_on):
        for _ in range(_HEADS):
            players.enrol()
        return _milliseconds(lambda: sign_checkpoint(recent=recent))


def _milliseconds(work: Callable[[], object]) -> float:
    return seconds(work) * 1000
