from argparse import ArgumentParser
from typing import Any

import msgspec
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from casino.management.base import CasinoCommand
from tables.blackjack.commands import Move
from tables.blackjack.odds import chart
from tables.blackjack.odds.edge import Odds, odds_for
from tables.blackjack.rules import NEW_GAME, Rules, changed, parse_settings

COLOURS: dict[Move, str] = {
    "hit": "default",
    "stand": "yellow",
    "double": "green",
    "split": "cyan",
    "surrender": "red",
}


class Command(CasinoCommand):
    help = "Prints the house edge and the basic strategy of a set of rules."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("rules", nargs="*", metavar="KEY=VALUE", help="changes to the defaults")
        parser.add_argument("--json", action="store_true", help="print one JSON object")
        parser.add_argument("--counting", action="store_true", help="add the Hi-Lo index plays")

    def handle(
        self, *args: Any, rules: list[str], json: bool, counting: bool, **options: Any
    ) -> None:
        chosen = changed(NEW_GAME, parse_settings(rules))
        odds = odds_for(chosen)
        if json:
            result = msgspec.structs.asdict(odds) | {"rules": chosen}
            # The moves' values are long, and only the coach needs them.
            del result["values"], result["insurance"]
            if not counting:
                del result["indices"]
            self.stdout.write(msgspec.json.encode(result).decode())
            return
        console = Console(highlight=False, no_color=options["no_color"] or None)
        with console.capture() as capture:
            _describe(console, odds)
            if counting:
                _list_indices(console, odds, chosen)
        self.stdout.write(capture.get())


def _describe(console: Console, odds: Odds) -> None:
    console.print(f"House edge        [bold]{odds.house_edge_percent:.3f}%[/] of the initial bet")
    console.print(f"Return to player  {odds.return_percent:.3f}%, by this chart from a fresh shoe")
    if odds.house_edge_percent < 0:
        console.print("These rules favour the player.", style="bold red")
    for name, rows in chart.sections(odds.strategy).items():
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
        table.add_column(name.capitalize(), width=6, style="bold")
        for up in chart.UP_CARDS:
            table.add_column(chart.card_label(up), width=3)
        for label, cells in rows:
            table.add_row(label, *[Text(chart.code(cell), COLOURS[cell[0]]) for cell in cells])
        console.print("", table)
    key = ", ".join(
        f"[{COLOURS[move]}]{letter}[/] {move}" for move, letter in chart.LETTERS.items()
    )
    console.print(f"\nColumns are the dealer's up card.\n{key}.")
    console.print("A small letter is the move to make when the first is not allowed.")
    console.print("Take insurance." if odds.strategy.insure else "Never take insurance.")


def _list_indices(console: Console, odds: Odds, rules: Rules) -> None:
    headings = "Hand", "Up card", "True count", "At or above", "Below"
    table = Table(*headings, box=box.SIMPLE_HEAD, show_edge=False)
    for index in odds.indices:
        hand = "pair A" if index.hand == "pair 1" else index.hand
        count = f"{index.true_count:+}" if index.true_count else "0"
        table.add_row(hand, chart.card_label(index.up), count, index.move, index.otherwise)
    console.print("", table)
    console.print("\nThe true count is the Hi-Lo count for each deck left, rounded down.")
    if not rules.penetration:
        console.print("This game is shuffled after every round, so it cannot be counted.")
