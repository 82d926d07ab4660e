from argparse import ArgumentParser
from typing import Any

from casino.management import operators
from casino.management.base import CasinoCommand


class Command(CasinoCommand):
    help = "Creates or resets an operator: a new password, no lock-out, a fresh second factor."
    may_create_site = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        operator, password = operators.create_or_reset(name)
        self.stdout.write(f"Operator {operator.username}\nPassword {password}")
