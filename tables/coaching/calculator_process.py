"""Runs the calculator in a process of its own, where it cannot hold the GIL against live play."""

import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from tempfile import TemporaryFile
from typing import TypeVar

import msgspec

from ledger import processes
from ledger.codec import Codec
from tables.blackjack.events import EVENTS
from tables.blackjack.odds.coach import Count, counts_in
from tables.blackjack.odds.edge import Odds, odds_for
from tables.blackjack.record import fold
from tables.blackjack.rules import Rules

T = TypeVar("T")

COMMAND = [*processes.PYTHON, "-m", __name__]
LONGEST_SECONDS = 300

_unwanted: ContextVar[threading.Event | None] = ContextVar("unwanted", default=None)


class AbandonedError(BaseException):
    """No one waits for the answer any more. Not an Exception, which Django would log as a fault."""


class Played(msgspec.Struct):
    """A round in which to value one player's decisions."""

    player: int
    table: str
    first_version: int
    events: list[tuple[str, str]]  # Type and payload.


def odds(rules: Rules) -> Odds:
    return _ask(rules, Odds)


def counts(played: Played) -> list[Count]:
    return _ask([played], list[Count])  # In a list, so that it cannot be taken for rules.


@contextmanager
def abandoned_when(unwanted: threading.Event) -> Iterator[None]:
    """Within this, a calculation is killed as soon as the event is set."""
    token = _unwanted.set(unwanted)
    try:
        yield
    finally:
        _unwanted.reset(token)


def _ask(question: object, answer: type[T]) -> T:
    # A file, since `communicate` does not go on writing to a pipe after a timeout.
    with TemporaryFile() as asked:
        asked.write(msgspec.json.encode(question))
        asked.seek(0)
        with processes.start(
            COMMAND,
            stdin=asked,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is for the server; this ends by itself in seconds.
        ) as process:
            try:
                output = _output_of(process)
            finally:
                process.kill()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, COMMAND)
    return msgspec.json.decode(output, type=answer)


def _output_of(process: "subprocess.Popen[bytes]") -> bytes:
    unwanted, give_up = _unwanted.get(), time.monotonic() + LONGEST_SECONDS
    while time.monotonic() < give_up:
        if unwanted and unwanted.is_set():
            raise AbandonedError
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=0.1)[0]
    raise subprocess.TimeoutExpired(COMMAND, LONGEST_SECONDS)


def _answer(question: Rules | tuple[Played]) -> Odds | list[Count]:
    if isinstance(question, Rules):
        return odds_for(question)
    [played], decode = question, Codec(EVENTS).decode
    events = [(decode(*event), 0) for event in played.events]
    steps = list(fold(played.table, played.first_version, events))
    return list(counts_in(steps, played.player))


if __name__ == "__main__":
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # End quietly if the server has gone.
    asked = msgspec.json.decode(sys.stdin.buffer.read(), type=Rules | tuple[Played])
    sys.stdout.buffer.write(msgspec.json.encode(_answer(asked)))
