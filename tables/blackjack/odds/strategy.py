"""A strategy chart, and the play that it makes at a table."""

from collections.abc import Container
from typing import TypeAlias

from msgspec import Struct

from tables.blackjack.cards import POINTS
from tables.blackjack.commands import Move, Play
from tables.blackjack.hands import Hand
from tables.blackjack.rules import Rules
from tables.blackjack.state import Table

# Moves in order of preference. The last is hit or stand, so one of them is always legal.
Cell: TypeAlias = tuple[Move, ...]


class Column(Struct):
    """What to do against one up card: by total, or for a pair by the points of one card."""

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


class Strategy(Struct, frozen=True):
    columns: dict[int, Column]  # By the points of the up card; an ace is 1.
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


def legal_moves(hand: Hand, rules: Rules, hands_on_spot: int = 1) -> list[Move]:
    """For a player who can pay for them, the plainest first."""
    allowed: dict[Move, bool] = {
        "stand": True,
        "hit": True,
        "double": hand.may_double(rules),
        "split": hand.may_split(rules, hands_on_spot),
        "surrender": hand.may_surrender(rules),
    }
    return [move for move in allowed if allowed[move]]


def ranked(values: dict[Move, float]) -> Cell:
    """The best move, then its fall-backs as far as one that is always legal."""
    moves = sorted(values, key=values.__getitem__, reverse=True)
    return tuple(moves[: min(moves.index("hit"), moves.index("stand")) + 1])
