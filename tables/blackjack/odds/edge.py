"""A rule set's house edge, variance and basic strategy."""

from functools import lru_cache

from msgspec import Struct

from tables.blackjack.cards import ACE
from tables.blackjack.odds.basic_strategy import basic_strategy
from tables.blackjack.odds.calculator import insurance_value
from tables.blackjack.odds.strategy import ColumnValues, Strategy
from tables.blackjack.odds.unseen import draws, fresh_shoe
from tables.blackjack.odds.variance import variance_and_covariance
from tables.blackjack.rules import Rules


class Odds(Struct, frozen=True):
    """The results of basic strategy from a fresh shoe, measured against the initial bet."""

    house_edge_percent: float
    variance: float  # The variance of one spot's net in a round, in squared bets.
    covariance: float  # Two spots of one round are correlated, because they share the dealer.
    strategy: Strategy
    values: dict[int, ColumnValues]  # With the same keys as the strategy's columns.
    insurance: float  # The expected net of insuring, as a share of the bet.

    @property
    def return_percent(self) -> float:
        return 100 - self.house_edge_percent


@lru_cache(maxsize=32)
def odds_for(rules: Rules) -> Odds:
    """This takes seconds, so pages read a stored result instead of calling it."""
    columns, values, net, insurance = {}, {}, 0.0, 0.0
    for up, chance, unseen in draws(fresh_shoe(rules.decks)):
        columns[up], values[up], expected = basic_strategy(rules, up, unseen)
        net += chance * expected
        if up == ACE:
            insurance = insurance_value(rules, unseen)
    strategy = Strategy(columns, insurance > 0)
    return Odds(-100 * net, *variance_and_covariance(rules, strategy), strategy, values, insurance)
