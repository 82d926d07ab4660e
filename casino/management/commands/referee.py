import json
import sys
from argparse import ArgumentParser
from typing import Any

from casino.management.base import CasinoCommand
from tables.blackjack.referee import answer


class Command(CasinoCommand):
    help = "For each JSON line {rules, cards, bets, moves}, prints how that round comes out."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="a path, or - for standard input")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        source = sys.stdin.fileno() if file == "-" else file
        with open(source, encoding="utf-8-sig", errors="replace") as lines:  # noqa: PTH123
            for line in lines:
                if line.strip():
                    self.stdout.write(json.dumps(answer(line)))
