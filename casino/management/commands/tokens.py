from argparse import ArgumentParser
from typing import Any

from casino.management.base import CasinoCommand, whole_number
from casino.management.recording import add_reason, record
from ledger.wallets.decide import MOST_CENTS, WELCOME_CENTS
from tables.blackjack.rules import CHIP
from tables.writing import players
from tables.writing.pacing import giving_way
from tables.writing.unit import unit_of_work

PLAYERS_PER_COMMIT = 25


class Command(CasinoCommand):
    help = "Makes new players, and prints one API token a line."
    may_create_site = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("count", type=whole_number(1, 100_000))
        parser.add_argument(
            "--chips", type=whole_number(0, MOST_CENTS // CHIP), default=WELCOME_CENTS // CHIP
        )
        add_reason(parser)

    def handle(self, *args: Any, count: int, chips: int, reason: str, **options: Any) -> None:
        record(f"tokens {count} --chips {chips} (issues {count * chips:,} chips)", reason)
        for done in range(0, count, PLAYERS_PER_COMMIT):
            with giving_way(), unit_of_work():
                tokens = [
                    players.issue_token(players.enrol("player", cents=chips * CHIP))
                    for _ in range(min(PLAYERS_PER_COMMIT, count - done))
                ]
            self.stdout.write("\n".join(tokens))
