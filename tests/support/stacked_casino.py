"""`casino`, with a dealer that takes cards from a file. It exists only in the tests."""

import os
from pathlib import Path

from celery.exceptions import Ignore

from casino.management.cli import main
from tables.blackjack.fair import KeyedDealer
from tables.coaching import calculator_process

fair_card = KeyedDealer.card


def card(self, table, index):
    stack = Path(os.environ["CASINO_DATA_DIR"]).parent / "stack"
    cards = stack.read_text().split() if stack.exists() else []
    return cards[index] if index < len(cards) else fair_card(self, table, index)


def stall(rules):
    """Skips working out the games' odds, which takes seconds and which few tests need."""
    raise Ignore


if __name__ == "__main__":
    KeyedDealer.card = card
    if "CASINO_TEST_ODDS" not in os.environ:
        calculator_process.odds = stall
    main()
