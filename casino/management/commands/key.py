from argparse import ArgumentParser
from typing import Any

from casino.integration import keys
from casino.integration.keys import SCOPES
from casino.management.base import CasinoCommand
from casino.management.recording import add_reason, record
from tables.writing.unit import unit_of_work


class Command(CasinoCommand):
    help = "Makes a key for the operator's API, and prints it. It cannot be shown again."
    may_create_site = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="what the key is for, such as shop")
        parser.add_argument(
            "--scopes",
            required=True,
            type=lambda typed: typed.lower().replace(",", " ").split(),
            help="with commas between. " + "; ".join(map(": ".join, SCOPES.items())),
        )
        add_reason(parser)

    def handle(self, *args: Any, name: str, scopes: list[str], reason: str, **options: Any) -> None:
        with unit_of_work():
            key = keys.make(name, scopes, reason)
            record(f"key {name} --scopes {','.join(scopes)}", reason)
        self.stdout.write(key)
