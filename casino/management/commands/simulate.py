from argparse import ArgumentParser
from functools import partial
from typing import Any

import msgspec

from casino.management.base import CasinoCommand, progress_bar, whole_number
from tables.blackjack.odds.edge import odds_for
from tables.blackjack.rules import NEW_GAME, changed, parse_settings
from tables.coaching.simulation import FEWEST_ROUNDS, MOST_ROUNDS, simulate


class Command(CasinoCommand):
    help = "Measures the house edge by playing basic strategy through the real game."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("rules", nargs="*", metavar="KEY=VALUE", help="changes to the defaults")
        parser.add_argument(
            "--rounds", type=whole_number(FEWEST_ROUNDS, MOST_ROUNDS), required=True
        )
        parser.add_argument("--seed", help="any text; the same seed gives the same result")
        parser.add_argument("--workers", type=whole_number(1, 256), help="default: one a core")
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def handle(self, *args: Any, rules: list[str], rounds: int, **options: Any) -> None:
        chosen = changed(NEW_GAME, parse_settings(rules))
        with progress_bar() as bar:
            advance = partial(bar.advance, bar.add_task("Playing", total=rounds))
            odds = odds_for(chosen)
            result = simulate(
                chosen,
                odds.strategy,
                rounds,
                seed=options["seed"],
                workers=options["workers"],
                progress=advance,
            )
        if options["json"]:
            calculated = {"calculated_house_edge_percent": odds.house_edge_percent}
            self.stdout.write(
                msgspec.json.encode(msgspec.structs.asdict(result) | calculated).decode()
            )
            return
        self.stdout.write(
            f"House edge  {result.house_edge_percent:.3f}% of the initial bet, "
            f"standard error {result.standard_error_percent:.3f}\n"
            f"Calculated  {odds.house_edge_percent:.3f}% from a fresh shoe\n"
            f"Played      {rounds:,} rounds with the seed {result.seed}"
        )
