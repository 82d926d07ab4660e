from argparse import ArgumentParser
from typing import Any

from casino.management.base import DEFAULT_REASON, CasinoCommand
from tables.writing import operating


class Command(CasinoCommand):
    help = "Opens a shared table."
    may_create_site = True
    needs_dealing_key = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id")
        parser.add_argument("--game", required=True)
        parser.add_argument("--reason", default=DEFAULT_REASON)

    def handle(self, *args: Any, id: str, game: str, reason: str, **options: Any) -> None:
        table = operating.open_table(id, game, None, reason)
        self.stdout.write(f"Table {table} is open at /tables/{table}")
