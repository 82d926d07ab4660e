from argparse import ArgumentParser
from typing import Any

import msgspec

from casino.management.base import CasinoCommand
from casino.management.recording import add_reason, recorded
from tables import models
from tables.blackjack.rules import NEW_GAME, changed, parse_settings
from tables.streams.game import game_stream
from tables.writing import operating


class Command(CasinoCommand):
    help = "Creates a game, or changes some of its rules, and prints them all."
    may_create_site = True
    needs_dealing_key = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("rules", nargs="*", metavar="KEY=VALUE")
        add_reason(parser)

    def handle(self, *args: Any, name: str, rules: list[str], reason: str, **options: Any) -> None:
        name = operating.tidy_name(name)
        existing = models.Game.objects.filter(name=name).first()
        if existing:
            operating.readable(existing)
        wanted = changed(existing.current.rules if existing else NEW_GAME, parse_settings(rules))
        game = existing.current if existing else None
        if game is None or game.rules != wanted:
            seen = game.version if game else 0
            event = {"stream": game_stream(name), "version": seen + 1}
            with recorded(" ".join(["game", name, *rules]), reason, **event):
                game = operating.save_game(name, wanted, None, reason, seen)
        retired = ", retired" if existing and existing.retired else ""
        self.stdout.write(f"Game {game.name}, version {game.version}{retired}")
        for key, value in msgspec.structs.asdict(game.rules).items():
            self.stdout.write(f"  {key}={str(value).lower()}")
