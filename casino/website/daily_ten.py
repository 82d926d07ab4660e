"""The daily ten: each day's hands, and players' first tries at them."""

import random
from datetime import date, timedelta
from itertools import pairwise

import msgspec
from django.db import transaction
from django.db.models import F

from casino.models import DailyHand, DailyResult
from ledger.wallets.stream import WalletStream
from tables.blackjack.odds.coach import advise
from tables.blackjack.odds.edge import Odds
from tables.blackjack.rules import Rules
from tables.coaching import practice, stored_odds
from tables.coaching.practice import Exercise
from tables.reading import lobby
from tables.writing.unit import unit_of_work

HANDS = 10


def hands_of(day: date) -> list[DailyHand]:
    """A day's hands, picked on its first visit and stored with their rules and answers."""
    hands = DailyHand.objects.filter(day=day).order_by("number")
    if not hands.exists():
        # The default rules' odds are shipped, so the page never waits for a calculation.
        offered = [*(game.current.rules for game in lobby.games()), Rules()]
        odds = stored_odds.kept_odds(offered)
        rules = next(each for each in offered if each in odds)
        picked = [
            DailyHand(day=day, number=number, question=msgspec.json.encode((rules, each)).decode())
            for number, each in enumerate(_pick(rules, odds[rules]), 1)
        ]
        with transaction.atomic():  # Of two first visitors, one stores all ten and the other none.
            DailyHand.objects.bulk_create(picked, ignore_conflicts=True)
    return list(hands)


def _pick(rules: Rules, odds: Odds) -> list[Exercise]:
    """One hand from each of ten bands of the chart, the easiest first."""
    exercises = [Exercise(each, advise(odds, each)) for each in practice.two_card_hands(rules)]
    random.shuffle(exercises)
    squares = sorted({each.advice.square: each for each in exercises}.values(), key=_margin)
    # Most of the chart is easy, so the bands narrow towards the close calls.
    edges = [round(len(squares) * (band / HANDS) ** 1.5) for band in range(HANDS + 1)]
    return [random.choice(squares[start:end]) for start, end in pairwise(edges)][::-1]


def _margin(exercise: Exercise) -> float:
    best, second, *_ = exercise.advice.values.values()
    return best - second


def question_of(hand: DailyHand) -> tuple[Rules, Exercise]:
    return msgspec.json.decode(hand.question, type=tuple[Rules, Exercise])


def result_of(player: int | None, day: date) -> DailyResult:
    """The day's result so far. Its streak is the day before's, until the last hand is answered."""
    eve = day - timedelta(days=1)
    rows = {row.day: row for row in DailyResult.objects.filter(player=player, day__in=[eve, day])}
    streak = rows[eve].streak if eve in rows and len(rows[eve].moves) == HANDS else 0
    return rows.get(day) or DailyResult(player_id=player, day=day, streak=streak)


def answer(player: int, hand: DailyHand, move: str) -> DailyResult:
    """Counts the move only if this is the player's next hand."""
    with unit_of_work() as work:
        # Two tabs queue at the wallet's lock, and so does the closing of the account.
        wallet = work.lock(WalletStream, player).state
        result = result_of(player, hand.day)
        if hand.number == len(result.moves) + 1 and not wallet.terms.closed:
            is_right = move == question_of(hand)[1].advice.move
            result.moves.append(move)
            result.score += is_right
            result.streak += hand.number == HANDS
            result.save()
            counts = {"answered": F("answered") + 1, "right": F("right") + int(is_right)}
            DailyHand.objects.filter(pk=hand.pk).update(**counts)
    return result
