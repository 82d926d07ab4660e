"""The coach: a hint for an open decision, and the review of an ended round."""

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from ledger import clock
from ledger.refusals import RefusedError
from tables.api import shapes
from tables.api.base import caller
from tables.api.schema import described
from tables.blackjack import refusals
from tables.blackjack.legality import Funds, options
from tables.blackjack.odds.choices import Situation
from tables.blackjack.odds.coach import Grade, advise, departure
from tables.blackjack.state import Table
from tables.coaching import reviews, stored_odds
from tables.reading import access
from tables.rooms import seasons
from tables.rooms.refusals import NO_COACHING
from tables.streams import money
from tables.wording.advice import why
from tables.writing.visiting import visit


def hint(table: Table, player: int, funds: Funds) -> shapes.Hint:
    """Uses only the player's hand and the up card, so the move tells nothing about the shoe."""
    if seasons.includes(table.book):
        raise RefusedError(NO_COACHING)
    if spot := table.unanswered(player):
        hand = spot.hands[0]
    elif (turn := table.turn) and turn[0].player == player:
        spot, hand = turn[0], turn[0].hands[turn[1]]
    else:
        waiting = table.stage in ("insurance", "playing")
        raise RefusedError(refusals.NOT_YOUR_TURN if waiting else refusals.NO_HAND)
    legal, _ = options(table, player, funds)
    situation = Situation(hand.cards, table.dealer.cards[0], tuple(legal))
    odds = stored_odds.get_or_calculate(table.game.rules)
    advice = advise(odds, situation)
    _, true_count = reviews.hi_lo_at(table)
    index_play = departure(odds, advice, true_count) if reviews.counts_cards(player) else None
    best = advice.values[advice.move]
    mistakes = [
        shapes.Mistake(move=move, cost=round(spot.bet * (best - share)))
        for move, share in advice.values.items()
        if move not in (advice.move, index_play)
    ]
    return shapes.Hint(move=advice.move, why=why(advice), version=table.version, mistakes=mistakes)


class HintEndpoint(APIView):
    @described("get_hint", shapes.Hint)
    def get(self, request: Request, table: str) -> Response:
        """The chart's move for your open decision, among those that are legal now."""
        player = caller(request)
        snapshot = visit(table, player)
        funds = money.funds_at(snapshot.table, snapshot.wallet_states[player], clock.now())
        return Response(hint(snapshot.table, player, funds))


class ReviewEndpoint(APIView):
    @described("get_review", shapes.Review)
    def get(self, request: Request, round: str) -> Response:
        """Your decisions in an ended round, graded by the game's chart."""
        ended, player = access.own_round(round, request)
        return Response({"decisions": [_decision(each) for each in reviews.review(ended, player)]})


def _decision(grade: Grade) -> shapes.Decision:
    choice, advice, is_index_play = grade
    return {
        "step": choice.step,
        "spot": choice.spot,
        "hand": choice.hand,
        "cards": list(choice.cards),
        "up": choice.up,
        "move": choice.move,
        "chart": advice.move,
        "why": why(advice),
        "mistake": grade.mistake,
        "cost": grade.cost,
        "index_play": is_index_play,
        "running_count": choice.running_count,
        "true_count": choice.true_count,
        "legal": [
            {"move": move, "share": share, "net": round(choice.bet * share)}
            for move, share in advice.values.items()
        ],
    }
