"""Looks a hand up in a game's chart, as a player who reads the printed one would."""

from typing import Literal, NamedTuple, cast

from tables.blackjack.cards import POINTS
from tables.blackjack.commands import Play
from tables.blackjack.hands import Hand
from tables.blackjack.odds.choices import Choice, Situation
from tables.blackjack.odds.edge import Odds
from tables.blackjack.odds.rulebook import hand_of


class Square(NamedTuple):
    """A place in the chart. `row` is a total, or the points of one card of a pair."""

    section: Literal["hard", "soft", "pairs", "insurance"]
    row: int
    up: int


INSURANCE = Square("insurance", 0, 1)


class Advice(NamedTuple):
    move: Play
    square: Square
    hand: Hand
    # The expected net of each legal move from a full shoe, as a share of the bet, best first.
    values: dict[Play, float]
    dealer_busts: float  # The chance of that, with this up card.


class Grade(NamedTuple):
    choice: Choice
    advice: Advice

    @property
    def mistake(self) -> bool:
        return self.choice.move != self.advice.move

    @property
    def cost(self) -> int:
        """What the move gives up on average, in cents. A slight mistake on a small bet is 0."""
        values = self.advice.values
        return round(self.choice.bet * (values[self.advice.move] - values[self.choice.move]))


def advise(odds: Odds, situation: Situation) -> Advice:
    """The chart's move, among those that are legal."""
    up, legal = POINTS[situation.up], situation.legal
    points = sorted(POINTS[card] for card in situation.cards)
    hand = hand_of(*points)
    column, worth = odds.strategy.columns[up], odds.values[up]
    pair = points[0] if points == [points[0]] * 2 else None
    square = Square("soft" if hand.soft else "hard", hand.total, up)
    move: Play
    values: dict[Play, float]
    if "pass" in legal:
        square, move, values = INSURANCE, "pass", {"pass": 0.0, "insure": odds.insurance}
    else:
        move = next((m for m in column.cell(hand) if m in legal or m == "split"), "stand")
        found = worth.of_total(hand)
        if pair and move in legal:
            square, found = Square("pairs", pair, up), worth.pairs[pair]
        elif pair:
            # A pair that cannot be split is played as its total. A split ace can only stand.
            move = next((m for m in column.totals(hand.soft)[hand.total] if m in legal), "stand")
        values = cast("dict[Play, float]", found)
    ranked = sorted(legal, key=lambda play: (play != move, -values[play]))
    return Advice(move, square, hand, {play: values[play] for play in ranked}, worth.dealer_busts)
