"""Runs the calculator in a process of its own, where it cannot hold the GIL against live play."""

import os
import signal
import subprocess
import sys
from typing import TypeVar

import msgspec

from ledger.codec import Codec
from tables.blackjack.events import EVENTS
from tables.blackjack.odds.coach import Choice, review
from tables.blackjack.odds.edge import Odds, odds_for
from tables.blackjack.record import fold
from tables.blackjack.rules import Rules

T = TypeVar("T")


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


def _ask(question: object, answer: type[T]) -> T:
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=msgspec.json.encode(question),
        stdout=subprocess.PIPE,
        check=True,
        timeout=300,
        start_new_session=True,  # Ctrl-C is for the server; this ends by itself in seconds.
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    return msgspec.json.decode(done.stdout, type=answer)


def _answer(question: Rules | list[Played]) -> Odds | list[list[Choice]]:
    if isinstance(question, Rules):
        return odds_for(question)
    decode, reviews = Codec(EVENTS).decode, []
    for played in question:
        events = [(decode(*event), 0) for event in played.events]
        steps = list(fold(played.table, played.first_version, events))
        reviews.append(review(steps, played.player, 0).choices)
    return reviews


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # End quietly if the server has gone.
    asked = msgspec.json.decode(sys.stdin.buffer.read(), type=Rules | list[Played])
    sys.stdout.buffer.write(msgspec.json.encode(_answer(asked)))
