"""A rule set's odds, in the form that is kept with a game."""

from functools import lru_cache

from msgspec import Struct

from tables.blackjack.cards import ACE
from tables.blackjack.odds.basic import basic_strategy
from tables.blackjack.odds.calculator import insurance_value
from tables.blackjack.odds.spread import variance_and_covariance
from tables.blackjack.odds.strategy import Strategy
from tables.blackjack.odds.unseen import draws, fresh
from tables.blackjack.rules import Rules


class Odds(Struct, frozen=True):
    """For total-dependent basic strategy from a fresh shoe, in terms of the initial bet."""

    house_edge_percent: float
    variance: float  # Of one spot's net in a round, in squared bets.
    covariance: float  # Between two spots of one round, which share the dealer.
    strategy: Strategy

    @property
    def return_percent(self) -> float:
        return 100 - self.house_edge_percent


@lru_cache(maxsize=32)
def odds_for(rules: Rules) -> Odds:
    """Takes seconds: keep the result, and let no page wait for it."""
    columns, net, insure = {}, 0.0, False
    for up, chance, unseen in draws(fresh(rules.decks)):
        columns[up], expected = basic_strategy(rules, up, unseen)
        net += chance * expected
        if up == ACE:
            insure = insurance_value(rules, unseen) > 0
    strategy = Strategy(columns, insure)
    return Odds(-100 * net, *variance_and_covariance(rules, strategy), strategy)
