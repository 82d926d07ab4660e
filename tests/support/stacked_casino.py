"""`casino`, with a dealer that takes cards from a file. It exists only in the tests."""

import os
from pathlib import Path

from casino.cli import main
from tables.blackjack.fair import KeyedDealer

fair_card = KeyedDealer.card


def card(self, table, index):
    stack = Path(os.environ["CASINO_DATA_DIR"]).parent / "stack"
    cards = stack.read_text().split() if stack.exists() else []
    return cards[index] if index < len(cards) else fair_card(self, table, index)


if __name__ == "__main__":
    KeyedDealer.card = card
    main()
