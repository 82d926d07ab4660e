"""Stores each rule set's odds, which take seconds to calculate, so that no page waits."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import msgspec
from django.db.models import QuerySet

from tables import models
from tables.blackjack.odds.edge import Odds
from tables.blackjack.rules import Rules
from tables.coaching import calculator_process

# Each line holds a shipped game's rules and odds. A test works them out again.
SHIPPED_FILE = Path(__file__).with_name("shipped_odds.jsonl")

# Limits, clocks and the cut card do not change the odds of a fresh shoe, so games that differ only
# in these share one row.
_IRRELEVANT_KEYS = (
    "penetration", "spots_per_player", "min_bet", "max_bet", "bet_seconds", "turn_seconds",
    "private_turn_seconds", "shuffle_seconds",
)  # fmt: skip


def _without_irrelevant_keys(rules: Rules) -> Rules:
    defaults = {key: getattr(Rules(), key) for key in _IRRELEVANT_KEYS}
    return msgspec.structs.replace(rules, **defaults)


def _row_key(rules: Rules) -> str:
    # The key spells out every rule. When a release adds one, no older row matches any more, and
    # the odds are calculated again.
    return msgspec.json.encode(_without_irrelevant_keys(rules)).decode()


@cache
def _shipped() -> dict[str, Odds]:
    lines = msgspec.json.Decoder(tuple[Rules, Odds]).decode_lines(SHIPPED_FILE.read_bytes())
    return {_row_key(rules): odds for rules, odds in lines}


def kept_odds(rule_sets: Iterable[Rules]) -> dict[Rules, Odds]:
    """Reads the odds in one query at most. Those of a game just saved may still be missing."""
    keys = {rules: _row_key(rules) for rules in rule_sets}
    unshipped = set(keys.values()) - _shipped().keys()
    rows = models.StoredOdds.objects.filter(rules__in=unshipped).values_list("rules", "odds")
    found = _shipped() | {key: msgspec.json.decode(odds, type=Odds) for key, odds in rows}
    return {rules: found[key] for rules, key in keys.items() if key in found}


def rows_for_none_of(rule_sets: Iterable[Rules]) -> QuerySet[models.StoredOdds]:
    return models.StoredOdds.objects.exclude(rules__in=set(map(_row_key, rule_sets)))


def get_or_calculate(rules: Rules, calculate: Callable[[Rules], Odds] | None = None) -> Odds:
    """Takes seconds if the odds are not stored yet, so a page that calls it needs a lane."""
    if odds := kept_odds([rules]).get(rules):
        return odds
    odds = (calculate or calculator_process.odds)(_without_irrelevant_keys(rules))
    row = models.StoredOdds(_row_key(rules), msgspec.json.encode(odds).decode())
    models.StoredOdds.objects.bulk_create([row], ignore_conflicts=True)
    return odds
