"""What the calculator needs to know of the rules: the legal moves and the payouts.

The answers come from the engine that deals real rounds. So a rule that only changes which moves a
two-card hand may make, or what a blackjack pays, needs no change to the calculator.
"""

from functools import cache, lru_cache

from tables.blackjack.cards import ACE, POINTS, TEN
from tables.blackjack.commands import Move
from tables.blackjack.events import CardDealt
from tables.blackjack.evolve import evolve
from tables.blackjack.hands import Hand, payout
from tables.blackjack.legality import UNLIMITED, options
from tables.blackjack.rules import CHIP, Game, Rules
from tables.blackjack.state import Spot, Table

STANDING_TOTALS = range(17, 22)
BUST = 22
_CARD_OF_POINTS = {points: card for card, points in POINTS.items()}
# When two moves have the same value, the one that comes first here is preferred.
_PLAINEST_FIRST: tuple[Move, ...] = ("stand", "hit", "double", "split", "surrender")


@cache
def hand_of(*points: int, split: bool = False) -> Hand:
    hand = Hand(split=split)
    for each in points:
        hand = hand.taking(_CARD_OF_POINTS[each])
    return hand


# Every way in which the dealer's hand can end. Lists of chances and of payouts are in this order.
DEALER_ENDINGS = (*[Hand(total=total) for total in (*STANDING_TOTALS, BUST)], hand_of(ACE, TEN))


@lru_cache(maxsize=4096)
def legal_moves(hand: Hand, rules: Rules, hands_on_spot: int = 1) -> tuple[Move, ...]:
    """The moves offered to a player who can pay for them all. A finished hand has none."""
    # The last card is dealt at an imaginary table, because that is the moment when the engine
    # decides whether the hand is finished.
    *earlier, last = hand.cards
    before = hand_of(*[POINTS[card] for card in earlier], split=hand.split)
    hands = (before, *[Hand(done=True)] * (hands_on_spot - 1))
    spot = Spot(number=1, player=1, bet=CHIP, client_seed="", hands=hands)
    table = Table("odds", game=Game("odds", 1, rules), stage="playing", spots=(spot,))
    table = evolve(table, CardDealt(spot.number, last, hand.total, hand.soft), 0)
    legal, _ = options(table, spot.player, UNLIMITED)
    return tuple(move for move in _PLAINEST_FIRST if move in legal)


def moves_after_split(points: int, rules: Rules) -> tuple[Move, ...]:
    """The legal moves when a pair has been split once and a hand makes the same pair again."""
    return legal_moves(hand_of(points, points, split=True), rules, 2)


@lru_cache(maxsize=1024)
def payouts(hand: Hand, rules: Rules) -> tuple[float, ...]:
    """What each chip staked on a finished hand pays back, against each of `DEALER_ENDINGS`."""
    return tuple(payout(hand.against(dealer), CHIP, rules) / CHIP for dealer in DEALER_ENDINGS)
