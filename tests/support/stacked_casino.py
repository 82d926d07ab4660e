"""`casino`, with a dealer that takes cards from a file. It exists only in the tests."""

import hashlib
import os
import uuid
from pathlib import Path

import msgspec
from celery import current_task
from celery.exceptions import Ignore

from casino.management.cli import main
from tables.blackjack.fair import KeyedDealer
from tables.blackjack.odds.edge import Odds
from tables.coaching import calculator_process

fair_card = KeyedDealer.card
calculated_odds = calculator_process.odds


def card(self, table, index):
    stack = Path(os.environ["CASINO_DATA_DIR"]).parent / "stack"
    cards = stack.read_text().split() if stack.exists() else []
    return cards[index] if index < len(cards) else fair_card(self, table, index)


def stall(rules):
    """Skips working out the games' odds, which takes seconds and which few tests need."""
    raise Ignore


def odds_on_demand(rules):
    """Works odds out only for a request, and once for all the sites of a test run."""
    if current_task:
        stall(rules)
    name = hashlib.sha256(msgspec.json.encode(rules)).hexdigest()
    kept = Path(os.environ["CASINO_DATA_DIR"]).parent.parent / f"odds-{name}.json"
    if not kept.exists():
        draft = kept.with_suffix(f".{uuid.uuid4()}")
        draft.write_bytes(msgspec.json.encode(calculated_odds(rules)))
        draft.replace(kept)
    return msgspec.json.decode(kept.read_bytes(), type=Odds)


if __name__ == "__main__":
    KeyedDealer.card = card
    if "CASINO_TEST_ODDS" not in os.environ:
        calculator_process.odds = odds_on_demand
    main()
