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
from tables.blackjack.odds.coach import Choice, review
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
    """A round to review for one player."""

    player: int
    table: str
    first_version: int
    events: list[tuple[str, str]]  # Type and payload.


def odds(rules: Rules) -> Odds:
    return _ask(rules, Odds)


def choices(rounds: list[Played]) -> list[list[Choice]]:
    return _ask(rounds, list[list[Choice]])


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


def _answer(question: Rules | list[Played]) -> Odds | list[list[Choice]]:
    if isinstance(question, Rules):
        return odds_for(question)
    decode, reviews = Codec(EVENTS).decode, []
    for played in question:
        events = [(decode(*event), 0) for event in played.events]
        steps = list(fold(played.table, played.first_version, events))
        reviews.append(list(review(steps, played.player)))
    return reviews


if __name__ == "__main__":
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # End quietly if the server has gone.
    asked = msgspec.json.decode(sys.stdin.buffer.read(), type=Rules | list[Played])
    sys.stdout.buffer.write(msgspec.json.encode(_answer(asked)))
