"""Values a player's decisions as a card counter would, from every card that they could see."""

from collections.abc import Iterator, Sequence
from typing import cast

from msgspec import Struct

from tables.blackjack.cards import POINTS
from tables.blackjack.commands import Play
from tables.blackjack.odds.calculator import Calculator, insurance_value
from tables.blackjack.odds.choices import decisions_in
from tables.blackjack.odds.dealer import DealerOdds
from tables.blackjack.odds.unseen import after_seeing, unseen_in
from tables.blackjack.record import Step, cards_drawn


class Count(Struct, frozen=True):
    """What each move was worth at one decision, whether or not the player could pay for it.

    Insurance is a separate bet, so the values of insuring and passing leave the hand out.
    """

    version: int  # The version of the event that records the decision.
    values: dict[Play, float]  # The expected net, as a share of the bet.


def counts_in(steps: Sequence[Step], player: int) -> Iterator[Count]:
    """`steps` run from the round's opening to its end."""
    # One calculator serves the whole round, so later decisions reuse what it has cached.
    calculator = None
    events = [step.event for step in steps]
    for position, table, spot, index in decisions_in(steps, player):
        rules, up = table.game.rules, table.dealer.cards[0]
        unseen = after_seeing(unseen_in(table.shoe, rules.decks), cards_drawn(events[:position]))
        values: dict[Play, float]
        if table.stage == "insurance":
            values = {"pass": 0.0, "insure": insurance_value(rules, unseen)}
        else:
            calculator = calculator or Calculator(rules, DealerOdds(rules, POINTS[up]))
            moves = calculator.values(spot.hands[index], unseen, len(spot.hands))
            values = cast("dict[Play, float]", moves)
        # Without rounding, floating-point noise could put one of two equal moves ahead.
        rounded = {play: round(value, 9) for play, value in values.items()}
        yield Count(steps[position].table.version, rounded)
