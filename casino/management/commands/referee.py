import json
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from io import TextIOWrapper
from typing import IO, Any

from casino.management.base import CasinoCommand, unusable
from casino.proof import files
from casino.proof.checks.findings import UnusableError
from tables.blackjack.referee import answer

_MOST = files.MOST_RECORD_BYTES
_TOO_LONG = {"error": {"code": "bad_input", "message": f"A line is at most {_MOST // 2**20} MiB."}}


class Command(CasinoCommand):
    help = "For each JSON line {rules, cards, bets, moves}, prints how that round comes out."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="a path, or - for standard input")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        with open(sys.stdin.fileno() if file == "-" else file, "rb") as source:  # noqa: PTH123
            try:
                files.refuse_utf_16(source)
            except UnusableError as error:
                raise unusable(str(error)) from error
            with TextIOWrapper(source, "utf-8-sig", "replace") as text:
                for result in _answers(text):
                    self.stdout.write(json.dumps(result))


def _answers(text: IO[str]) -> Iterator[dict[str, Any]]:
    number, open_line = 0, 0
    while line := text.readline(_MOST + 1):
        number += 1
        if len(line.removesuffix("\n")) > _MOST:
            yield _TOO_LONG
            while line and not line.endswith("\n"):
                line = text.readline(_MOST)
        elif line := line.strip():
            # A case never begins with a key or a lone brace, so this line continues the one before
            # it.
            if open_line and (line.startswith('"') or line == "{"):
                raise unusable(
                    f"The JSON that begins on line {open_line} is indented over several "
                    "lines. Put each case on one line, as `jq -c . FILE` does."
                )
            open_line = number if line.endswith(("{", "[", ",")) else 0
            yield answer(line)
