"""Reviews a player's decisions in a round, using only the cards that they could see."""

from collections.abc import Iterator, Sequence
from typing import cast

from msgspec import Struct

from tables.blackjack import events as e
from tables.blackjack.cards import POINTS, Card
from tables.blackjack.commands import Play
from tables.blackjack.odds.calculator import Calculator, insurance_value
from tables.blackjack.odds.dealer import DealerOdds
from tables.blackjack.odds.unseen import after_seeing, unseen_in
from tables.blackjack.record import MOVE_OF, Step, cards_drawn


class Choice(Struct, frozen=True):
    """One decision, as it is stored in a review.

    Insurance is a separate bet, so the values of insuring and passing leave the hand out.
    """

    version: int  # The version of the event that records the decision.
    spot: int
    hand: int
    cards: tuple[Card, ...]
    up: Card
    bet: int
    move: Play
    automatic: bool
    values: dict[Play, float]  # The expected net of each legal move, as a share of `bet`.
    best: Play  # This is `move` itself if no other move was better.
    cost: int  # In cents. A slight mistake on a small bet rounds to 0.


def review(steps: Sequence[Step], player: int) -> Iterator[Choice]:
    """The player's decisions in a round, given its steps from the opening to the end."""
    # One calculator serves the whole round, so later decisions reuse what it has cached.
    calculator = None
    events = [step.event for step in steps]
    for position, event in enumerate(events):
        if not isinstance(event, e.Staked | e.Decided | e.InsurancePassed):
            continue
        if event.player != player or type(event) not in MOVE_OF:
            continue
        table = steps[position - 1].table
        rules, up = table.game.rules, table.dealer.cards[0]
        unseen = after_seeing(unseen_in(table.shoe, rules.decks), cards_drawn(events[:position]))
        spot = next(spot for spot in table.spots if spot.number == event.spot)
        index = getattr(event, "hand", 0)
        values: dict[Play, float]
        if table.stage == "insurance":
            values = {"pass": 0.0, "insure": insurance_value(rules, unseen)}
        else:
            calculator = calculator or Calculator(rules, DealerOdds(rules, POINTS[up]))
            moves = calculator.values(spot.hands[index], unseen, len(spot.hands))
            values = cast("dict[Play, float]", moves)
        # Without rounding, floating-point noise could mark one of two equal moves as a mistake.
        values = {play: round(value, 9) for play, value in values.items()}
        move = cast("Play", MOVE_OF[type(event)])
        best = max([move, *values], key=values.__getitem__)
        yield Choice(
            version=steps[position].table.version,
            spot=spot.number,
            hand=index,
            cards=spot.hands[index].cards,
            up=up,
            bet=spot.bet,
            move=move,
            automatic=getattr(event, "automatic", False),
            values=values,
            best=best,
            cost=round(spot.bet * (values[best] - values[move])),
        )
