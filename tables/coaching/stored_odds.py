"""A rule set's odds take seconds to work out, so they are kept, and no player's page waits."""

from collections.abc import Callable, Iterable

import msgspec

from tables import models
from tables.blackjack.odds.edge import Odds
from tables.blackjack.rules import Rules
from tables.coaching import calculator_process

# Limits, clocks and the cut card leave the odds of a fresh shoe as they are.
_NO_BEARING = (
    "penetration", "spots_per_player", "min_bet", "max_bet", "bet_seconds", "turn_seconds",
    "private_turn_seconds", "shuffle_seconds",
)  # fmt: skip


def _essence(rules: Rules) -> Rules:
    return msgspec.structs.replace(rules, **{key: getattr(Rules(), key) for key in _NO_BEARING})


def _key(rules: Rules) -> str:
    return msgspec.json.encode(_essence(rules)).decode()


def kept_odds(rule_sets: Iterable[Rules]) -> dict[Rules, Odds]:
    """In one query. For a few seconds after a game is saved, its odds may be missing."""
    keys = {rules: _key(rules) for rules in rule_sets}
    rows = models.KeptOdds.objects.filter(rules__in=set(keys.values())).values_list("rules", "odds")
    found = {key: msgspec.json.decode(odds, type=Odds) for key, odds in rows}
    return {rules: found[key] for rules, key in keys.items() if key in found}


def work_out(rules: Rules, calculate: Callable[[Rules], Odds] | None = None) -> Odds:
    """The kept odds, or else a wait of a few seconds. For tasks, and the console's preview."""
    if odds := kept_odds([rules]).get(rules):
        return odds
    odds = (calculate or calculator_process.odds)(_essence(rules))
    row = models.KeptOdds(_key(rules), msgspec.json.encode(odds).decode())
    models.KeptOdds.objects.bulk_create([row], ignore_conflicts=True)
    return odds
