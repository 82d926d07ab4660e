from argparse import ArgumentParser
from typing import Any

from casino.management.base import CasinoCommand
from casino.management.recording import add_reason, recorded
from tables.streams.table import table_stream
from tables.writing import operating


class Command(CasinoCommand):
    help = "Opens a shared table."
    may_create_site = True
    needs_dealing_key = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id")
        parser.add_argument("--game", required=True)
        add_reason(parser, public=True)

    def handle(self, *args: Any, id: str, game: str, reason: str, **options: Any) -> None:
        table = operating.tidy_name(id)
        with recorded(
            f"table {table} --game {game}", reason, stream=table_stream(table), version=1
        ):
            operating.open_table(table, game, None, reason)
        self.stdout.write(f"Table {table} is open at /tables/{table}")
