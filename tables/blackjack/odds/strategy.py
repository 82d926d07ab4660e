"""A strategy chart, and the play that it makes at a table."""

from collections.abc import Container
from typing import TypeAlias

from msgspec import Struct

from tables.blackjack.cards import POINTS
from tables.blackjack.commands import Move, Play
from tables.blackjack.hands import Hand
from tables.blackjack.state import Table

# Moves in order of preference, down to one that is sure to be legal. For a total, the last move is
# hit or stand, and it is the one to make with three cards or more.
Cell: TypeAlias = tuple[Move, ...]


class Column(Struct):
    """The moves against one up card. A pair is looked up by the points of one of its cards."""

    hard: dict[int, Cell] = {}
    soft: dict[int, Cell] = {}
    pairs: dict[int, Cell] = {}

    def totals(self, soft: bool) -> dict[int, Cell]:
        return self.soft if soft else self.hard

    def cell(self, hand: Hand) -> Cell:
        first, second, *others = hand.cards
        if not others and POINTS[first] == POINTS[second]:
            return self.pairs[POINTS[first]]
        return self.totals(hand.soft)[hand.total]

    def move(self, hand: Hand, legal: Container[Play]) -> Move:
        return next(move for move in self.cell(hand) if move in legal)


class ColumnValues(Struct):
    """The expected net of each move against one up card, as a share of the bet.

    A total's values are averages over the hands that make it, with later moves made by the chart.
    """

    dealer_busts: float  # The chance that the dealer busts, once any peek has found no blackjack.
    # A soft total's key is negative. Hands of three cards or more have values of their own.
    two_cards: dict[int, dict[Move, float]] = {}
    more_cards: dict[int, dict[Move, float]] = {}
    pairs: dict[int, dict[Move, float]] = {}

    def of_total(self, hand: Hand) -> dict[Move, float]:
        totals = self.two_cards if len(hand.cards) == 2 else self.more_cards
        return totals[self.key(hand)]

    @staticmethod
    def key(hand: Hand) -> int:
        return -hand.total if hand.soft else hand.total


class Strategy(Struct, frozen=True):
    columns: dict[int, Column]  # The key is the points of the up card, with 1 for an ace.
    insure: bool

    def play(self, table: Table, legal: Container[Play]) -> Play:
        """The answer to insurance, or the move for the hand whose turn it is."""
        if "pass" in legal:
            return "insure" if self.insure and "insure" in legal else "pass"
        turn = table.turn
        if turn is None or "stand" not in legal:
            raise ValueError("the player has no decision to take")
        spot, index = turn
        return self.columns[POINTS[table.dealer.cards[0]]].move(spot.hands[index], legal)


def ranked(values: dict[Move, float]) -> Cell:
    """The best move, then its fall-backs as far as the first hit or stand."""
    moves = sorted(values, key=values.__getitem__, reverse=True)
    last = next(index for index, move in enumerate(moves) if move in ("hit", "stand"))
    return tuple(moves[: last + 1])
