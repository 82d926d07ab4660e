"""Finds the choices that a player made in a round, and the moves that were open to them."""

from collections.abc import Callable, Iterator, Sequence
from typing import cast

from msgspec import Struct

from tables.blackjack import events as e
from tables.blackjack.cards import Card
from tables.blackjack.commands import Play
from tables.blackjack.legality import Funds, options
from tables.blackjack.record import MOVE_OF, Step
from tables.blackjack.state import Spot, Table


class Situation(Struct, frozen=True, gc=False):
    """A hand that waits for a move, or for an answer to insurance."""

    cards: tuple[Card, ...]
    up: Card
    legal: tuple[Play, ...]  # Leaves out what the player cannot pay for, or may not stake.


class Choice(Situation, frozen=True, gc=False):
    step: int  # Where the move comes among the round's events, counting from 0.
    spot: int
    hand: int
    bet: int
    move: Play
    # The Hi-Lo counts just before the move, where they were worked out and the game has any.
    running_count: int | None = None
    true_count: int | None = None


def decisions_in(steps: Sequence[Step], player: int) -> Iterator[tuple[int, Table, Spot, int]]:
    """For each move: its position in `steps`, the table before it, its spot and its hand's index.

    A stand or a pass that the clock made is not the player's, so it is left out.
    """
    for position, (event, _, _) in enumerate(steps):
        if (
            isinstance(event, e.Staked | e.Decided | e.InsurancePassed)
            and type(event) in MOVE_OF
            and event.player == player
            and not getattr(event, "automatic", False)
        ):
            table = steps[position - 1].table
            spot = next(spot for spot in table.spots if spot.number == event.spot)
            yield position, table, spot, getattr(event, "hand", 0)


def choices_in(
    steps: Sequence[Step], player: int, funds_before: Callable[[Step], Funds]
) -> Iterator[Choice]:
    """`steps` run from the round's opening to its end."""
    for position, table, spot, index in decisions_in(steps, player):
        move = cast("Play", MOVE_OF[type(steps[position].event)])
        legal, _ = options(table, player, funds_before(steps[position]))
        yield Choice(
            cards=spot.hands[index].cards,
            up=table.dealer.cards[0],
            # Funds are worked out afterwards and may be off, but the move made was legal.
            legal=tuple(dict.fromkeys([*legal, move])),
            step=position,
            spot=spot.number,
            hand=index,
            bet=spot.bet,
            move=move,
        )
