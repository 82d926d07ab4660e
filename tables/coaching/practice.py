"""Hands to practise on: a player's own mistakes, and the close calls of a game's chart."""

import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import NamedTuple

from tables.blackjack.cards import ACE, CARDS, POINTS, Card
from tables.blackjack.commands import Play
from tables.blackjack.odds.choices import Situation
from tables.blackjack.odds.coach import Advice, Square, advise, departure
from tables.blackjack.odds.edge import Odds
from tables.blackjack.odds.rulebook import hand_of, legal_moves
from tables.blackjack.odds.unseen import ALL_POINTS
from tables.blackjack.rules import Game, Rules
from tables.coaching import reviews

# A square is a close call if its second-best move is within this share of the bet of its best.
CLOSE = 0.1


class Exercise(NamedTuple):
    situation: Situation
    advice: Advice
    mistake: str | None = None  # Names the player's past mistake, if the hand is one.
    played: Play | None = None


def own_mistakes(player: int, game: Game, odds: Odds) -> list[Exercise]:
    """The latest mistake in each square of the chart, those most often made first.

    They are judged by the game's present chart, so none teaches a rule that has since changed.
    """
    ended = [each for each, _ in reviews.recent_rounds(player) if each.game == game.name]
    choices, found = reviews.choices_made(ended, player), defaultdict[Square, list[Exercise]](list)
    counting = reviews.counts_cards(player)
    for each in reversed(ended):
        for choice in choices[each.id]:
            hand = hand_of(*[POINTS[card] for card in choice.cards])
            allowed = {"insure", "pass", *legal_moves(hand, game.rules)}
            legal = tuple(play for play in choice.legal if play in allowed)
            situation = Situation(choice.cards, choice.up, legal)
            if choice.move in legal and (advice := advise(odds, situation)).move != choice.move:
                if counting and choice.move == departure(odds, advice, choice.true_count):
                    continue
                name = f"{each.id}:{choice.step}"
                found[advice.square].append(Exercise(situation, advice, name, choice.move))
    return [made[0] for made in sorted(found.values(), key=len, reverse=True)]


def close_calls(rules: Rules, odds: Odds) -> list[Exercise]:
    """One hand for each square that is a close call, with cards and order picked at random."""
    situations = list(two_card_hands(rules))
    random.shuffle(situations)
    found = {}
    for situation in situations:
        advice = advise(odds, situation)
        best, second, *_ = advice.values.values()
        if best - second < CLOSE:
            found[advice.square] = Exercise(situation, advice)
    return random.sample(list(found.values()), len(found))


def chart_section(section: str, rules: Rules, odds: Odds) -> list[Exercise]:
    """One hand for each square of a section of the chart, with its close calls first."""
    hands = [Exercise(each, advise(odds, each)) for each in two_card_hands(rules)]
    random.shuffle(hands)
    found = {each.advice.square: each for each in (*close_calls(rules, odds), *hands)}
    return [each for square, each in found.items() if square.section == section]


def two_card_hands(rules: Rules) -> Iterator[Situation]:
    cards = defaultdict[int, list[Card]](list)
    for card in CARDS:
        cards[POINTS[card]].append(card)
    for first, second in combinations_with_replacement(ALL_POINTS, 2):
        if not (legal := legal_moves(hand_of(first, second), rules)):
            continue
        for up in ALL_POINTS:
            # Cards of one value must differ, since a game with one deck has no two alike.
            picked = {points: random.sample(cards[points], 3) for points in (first, second, up)}
            hand, shown = (picked[second].pop(), picked[first].pop()), picked[up].pop()
            yield Situation(hand, shown, legal)
            if up == ACE:
                yield Situation(hand, shown, ("insure", "pass"))
