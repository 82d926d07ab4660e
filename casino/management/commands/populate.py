from argparse import ArgumentParser
from typing import Any

from casino.management.base import CasinoCommand, progress_bar, whole_number
from casino.management.recording import add_reason, record
from tables.writing import bots


class Command(CasinoCommand):
    help = "Bots, marked as such, play real rounds through the real write path."
    may_create_site = True
    needs_dealing_key = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--rounds", type=whole_number(1, 10**9), required=True)
        parser.add_argument("--players", type=whole_number(1, 10_000), help="default: up to 128")
        add_reason(parser)

    def handle(
        self, *args: Any, rounds: int, players: int | None, reason: str, **options: Any
    ) -> None:
        record(f"populate --rounds {rounds}", reason)
        with progress_bar() as progress:
            task = progress.add_task("Playing", total=rounds)
            count = players or min(max(rounds // 10, 1), 128)
            bots.play(rounds, count, lambda done: progress.update(task, completed=done))
        self.stdout.write(f"Bots played {rounds} rounds.")
