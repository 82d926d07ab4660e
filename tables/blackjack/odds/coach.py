"""Reviews a player's decisions in a round, from the cards that they could see."""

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
    """One decision. Insurance is a bet of its own, so its values leave the hand out."""

    version: int  # Of the event that records it.
    spot: int
    hand: int
    cards: tuple[Card, ...]
    up: Card
    bet: int
    move: Play
    automatic: bool
    values: dict[Play, float]  # The expected net of each legal move, as a share of `bet`.
    best: Play  # `move` itself, if nothing was better.
    cost: int  # In cents. A slight mistake on a small bet rounds to 0.


class Review(Struct, frozen=True):
    """Amounts are in cents, and all 0 for a round that was not settled."""

    choices: list[Choice]
    bet: int = 0
    net: int = 0
    cost: int = 0
    expected_net: int = 0

    @property
    def luck(self) -> int:
        return self.net - self.expected_net


def review(steps: Sequence[Step], player: int, house_edge_percent: float) -> Review:
    """Of the steps from a round's opening to its end."""
    choices = list(_choices(steps, player))
    if not isinstance(steps[-1].event, e.RoundSettled):
        return Review(choices)
    spots = [spot for spot in steps[-1].table.spots if spot.player == player]
    bet, net = sum(spot.bet for spot in spots), sum(spot.net for spot in spots)
    cost = sum(choice.cost for choice in choices)
    return Review(choices, bet, net, cost, expected_net(bet, cost, house_edge_percent))


def expected_net(bet: int, cost: int, house_edge_percent: float) -> int:
    """What the house edge and the player's mistakes take from `bet`, on average.

    The edge on one chip is under a cent: for many rounds of a game, pass their sums.
    """
    return -round(bet * house_edge_percent / 100) - cost


def _choices(steps: Sequence[Step], player: int) -> Iterator[Choice]:
    calculator = None  # One for the round, since each decision's tree holds the next one's.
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
        # Rounded, so that the last bits of a float never make a mistake of an even choice.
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
