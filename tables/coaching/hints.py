"""The chart's move for the decision that a player has open at a table."""

from ledger.refusals import RefusedError
from tables.blackjack import refusals
from tables.blackjack.legality import Funds, options
from tables.blackjack.odds.choices import Situation
from tables.blackjack.odds.coach import Advice, advise
from tables.blackjack.state import Table
from tables.coaching import stored_odds


def hint(table: Table, player: int, funds: Funds) -> Advice:
    """Uses only the player's hand and the up card, so a hint tells nothing about the shoe."""
    if spot := table.unanswered(player):
        hand = spot.hands[0]
    elif (turn := table.turn) and turn[0].player == player:
        hand = turn[0].hands[turn[1]]
    else:
        waiting = table.stage in ("insurance", "playing")
        raise RefusedError(refusals.NOT_YOUR_TURN if waiting else refusals.NO_HAND)
    legal, _ = options(table, player, funds)
    situation = Situation(hand.cards, table.dealer.cards[0], tuple(legal))
    return advise(stored_odds.get_or_calculate(table.game.rules), situation)
