from argparse import ArgumentParser
from typing import Any

import msgspec

from casino.management.base import DEFAULT_REASON, CasinoCommand
from tables import models
from tables.blackjack.rules import NEW_GAME, changed, parse_settings
from tables.writing import operating


class Command(CasinoCommand):
    help = "Creates a game, or changes some of its rules, and prints them all."
    may_create_site = True
    needs_dealing_key = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("rules", nargs="*", metavar="KEY=VALUE")
        parser.add_argument("--reason", default=DEFAULT_REASON)

    def handle(self, *args: Any, name: str, rules: list[str], reason: str, **options: Any) -> None:
        existing = models.Game.objects.filter(name=operating.tidy_name(name)).first()
        wanted = changed(existing.current.rules if existing else NEW_GAME, parse_settings(rules))
        game = operating.save_game(name, wanted, None, reason)
        self.stdout.write(f"Game {game.name}, version {game.version}")
        for key, value in msgspec.structs.asdict(game.rules).items():
            self.stdout.write(f"  {key}={str(value).lower()}")
