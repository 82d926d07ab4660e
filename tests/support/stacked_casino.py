"""`casino`, with a dealer that takes cards from a file. It exists only in the tests."""

import gc
import os
from pathlib import Path

from django.contrib.auth.hashers import PBKDF2PasswordHasher

from casino.management.cli import main
from tables.blackjack.fair import KeyedDealer
from tables.coaching import calculator_process
from tests.support.once import once_per_run, share_odds

fair_card = KeyedDealer.card
calculated_odds = once_per_run(calculator_process.odds)


def card(self, table, index):
    stack = Path(os.environ["CASINO_DATA_DIR"]).parent / "stack"
    cards = stack.read_text().split() if stack.exists() else []
    return cards[index] if index < len(cards) else fair_card(self, table, index)


def stall(rules):
    """Skips the odds of a test's own rules, which take seconds and which few tests need."""
    from celery.exceptions import Ignore  # Most commands never need Celery, which is slow to load.

    raise Ignore


def odds_on_demand(rules):
    """Works odds out only for a request, and once for all the sites of a test run."""
    from celery import current_task

    if current_task:
        stall(rules)
    return calculated_odds(rules)


if __name__ == "__main__":
    gc.set_threshold(20_000)  # Fewer collections, for a process that will not live long.
    KeyedDealer.card = card
    if "CASINO_TEST_REAL_HASHES" not in os.environ:
        PBKDF2PasswordHasher.iterations = 1
    share_odds()
    calculator_process.odds = odds_on_demand
    main()
