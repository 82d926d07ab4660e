from argparse import ArgumentParser
from typing import Any

from casino.console.access import staff
from casino.management.base import CasinoCommand
from casino.management.recording import add_reason, recorded


class Command(CasinoCommand):
    help = "Creates or resets an operator: a new password, no lock-out, a fresh second factor."
    may_create_site = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        add_reason(parser)

    def handle(self, *args: Any, name: str, reason: str, **options: Any) -> None:
        with recorded(f"operator {name}", reason):
            operator, password = staff.create_or_reset(name)
        self.stdout.write(f"Operator {operator.username}\nPassword {password}")
