"""Grades decisions by the game's chart, and values them as a card counter would."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, cast

from msgspec import Struct

from tables.blackjack.cards import POINTS
from tables.blackjack.commands import Play
from tables.blackjack.hands import Hand
from tables.blackjack.odds.calculator import Calculator, insurance_value
from tables.blackjack.odds.choices import Choice, Situation, decisions_in
from tables.blackjack.odds.counting import index_play
from tables.blackjack.odds.dealer import DealerOdds
from tables.blackjack.odds.edge import Odds
from tables.blackjack.odds.rulebook import hand_of
from tables.blackjack.odds.unseen import after_seeing, unseen_in
from tables.blackjack.record import Step, cards_drawn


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
    dealer_busts: float  # The chance that the dealer busts with this up card.


class Grade(NamedTuple):
    choice: Choice
    advice: Advice
    is_index_play: bool = False  # A player who counts left the chart, as the count called for.

    @property
    def mistake(self) -> bool:
        return self.choice.move != self.advice.move and not self.is_index_play

    @property
    def cost(self) -> int:
        """What the move gives up on average, in cents. A slight mistake on a small bet is 0."""
        if not self.mistake:
            return 0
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


def departure(odds: Odds, advice: Advice, true_count: int | None) -> Play | None:
    """The index play that takes the place of the chart's move at a true count, if there is one."""
    if true_count is None:
        return None
    section, row, up = advice.square
    hand = section if section == "insurance" else f"{section.removesuffix('s')} {row}"
    indices = [index for index in odds.indices if index.up == up and index.hand == hand]
    move = index_play(indices, advice.move, advice.values, true_count)
    return None if move == advice.move else move


class Count(Struct, frozen=True):
    """What each move was worth to a card counter, whether or not the player could pay for it.

    Insurance is a separate bet, so the values of insuring and passing leave the hand out.
    """

    version: int  # The version of the event that records the decision.
    values: dict[Play, float]  # The expected net, as a share of the bet.


def counts_in(steps: Sequence[Step], player: int) -> Iterator[Count]:
    """Values each decision from all the cards seen before it. `steps` must be a whole round."""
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
