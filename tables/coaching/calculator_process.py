"""Runs the calculator in a process of its own, where it cannot hold the GIL against live play."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import wait
from contextlib import closing, contextmanager
from contextvars import ContextVar

from ledger.processes import Pool, Result
from tables.blackjack.odds import edge
from tables.blackjack.odds.coach import Count, counts_in
from tables.blackjack.record import Step
from tables.blackjack.rules import Rules

LONGEST_SECONDS = 300
_POLL_SECONDS = 0.1

_unwanted: ContextVar[threading.Event | None] = ContextVar("unwanted", default=None)


class AbandonedError(BaseException):
    """The caller has gone. This is a BaseException, so that Django does not log it as a fault."""


def odds(rules: Rules) -> edge.Odds:
    return calculate(edge.odds_for, rules)


def counts(steps: Sequence[Step], player: int) -> list[Count]:
    return calculate(_list_counts, steps, player)


@contextmanager
def abandoned_when(unwanted: threading.Event) -> Iterator[None]:
    """A calculation started in this block is killed as soon as `unwanted` is set."""
    token = _unwanted.set(unwanted)
    try:
        yield
    finally:
        _unwanted.reset(token)


def calculate(work: Callable[..., Result], *arguments: object) -> Result:
    unwanted, give_up = _unwanted.get(), time.monotonic() + LONGEST_SECONDS
    with closing(Pool(1)) as pool:
        answer = pool.submit(work, *arguments)
        while not wait([answer], _POLL_SECONDS).done:
            if unwanted and unwanted.is_set():
                raise AbandonedError
            if time.monotonic() > give_up:
                raise TimeoutError(f"A calculation took more than {LONGEST_SECONDS} seconds.")
        return answer.result()


def _list_counts(steps: Sequence[Step], player: int) -> list[Count]:
    return list(counts_in(steps, player))
