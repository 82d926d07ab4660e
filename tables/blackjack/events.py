"""A table's events. They are stored for ever, so read docs/formats before changing one."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from tables.blackjack.cards import Card, Shoe
from tables.blackjack.commands import Command, Scope
from tables.blackjack.hands import Outcome
from tables.blackjack.rules import Game, Rules
from tables.blackjack.seating import Seating

# The version of the game's logic that new rounds get. Code that plays differently from one version
# to the next asks `table.engine`, so that earlier rounds can still be finished and proved.
ENGINE = 1


class Event(Struct, kw_only=True, omit_defaults=True, gc=False):
    type: ClassVar[str]
    command: Command | None = None
    # An event is never dated before the previous one, so after the clock is set back its date runs
    # ahead of the clock. This is the difference, in microseconds.
    ahead: Annotated[int, Meta(ge=0, le=2**62)] = 0


class LastBet(Struct, frozen=True, array_like=True, gc=False):
    spot: int
    player: int
    amount: int


class TableOpened(Event):
    type = "table_opened"
    game: Game
    owner: int | None = None
    seating: Seating | None = None  # It has no members yet: each is seated by an event.


class RoundOpened(Event):
    """Holds all that a round needs, so that it can be replayed without any earlier event."""

    type = "round_opened"
    round: int
    game: str
    game_version: int
    rules: Rules
    shoe: Shoe
    commitment: str
    nonce: str
    key: str
    engine: int
    last_bets: tuple[LastBet, ...]
    owner: int | None = None
    released: bool = False
    # The number of the site's latest restore. A later restore voids this round if it is still open.
    last_restore: int = 0
    seating: Seating | None = None


class Staked(Event):
    """Chips leave a player's balance for the felt."""

    player: int
    spot: int
    amount: int


class Settled(Event):
    """A stake is won, lost or pushed. `paid` is all that the player gets back, stake included."""

    player: int
    spot: int
    stake: int
    paid: int


class BetPlaced(Staked):
    type = "bet_placed"
    client_seed: str
    automatic: bool = False


class BetsReturned(Event):
    type = "bets_returned"
    player: int
    amount: int
    why: Literal["replaced", "cleared", "time_out", "pause", "closed", "room"]
    automatic: bool = False


class SpotsReleased(Event):
    type = "spots_released"
    automatic: bool


class PlayerReadied(Event):
    type = "player_readied"
    player: int


class BetsClosed(Event):
    type = "bets_closed"
    automatic: bool = False


class CardDealt(Event):
    type = "card_dealt"
    spot: int
    card: Card
    total: int
    soft: bool = False
    hand: int = 0


class DealerDrew(Event):
    type = "dealer_drew"
    card: Card
    total: int
    soft: bool = False


class HoleDealt(Event):
    """Does not name the card, which is secret. It is derived from the seed when it is needed."""

    type = "hole_dealt"


class HoleTurned(DealerDrew):
    type = "hole_turned"


class InsuranceOffered(Event):
    type = "insurance_offered"


class InsuranceTaken(Staked):
    type = "insurance_taken"


class InsurancePassed(Event):
    type = "insurance_passed"
    player: int
    spot: int
    automatic: bool = False


class DealerPeeked(Event):
    type = "dealer_peeked"
    blackjack: bool


class PlayStarted(Event):
    """The first turn begins, in a game where no hole card or peek marks that moment."""

    type = "play_started"


class Decided(Event):
    """A player's move that stakes no more chips."""

    player: int
    spot: int
    hand: int = 0
    automatic: bool = False


class HandHit(Decided):
    type = "hand_hit"


class HandStood(Decided):
    type = "hand_stood"


class HandSurrendered(Decided):
    type = "hand_surrendered"


class HandDoubled(Staked):
    type = "hand_doubled"
    hand: int = 0


class HandSplit(Staked):
    type = "hand_split"
    hand: int = 0


class InsuranceSettled(Settled):
    type = "insurance_settled"


class HandSettled(Settled):
    type = "hand_settled"
    outcome: Outcome
    hand: int = 0


class StakesRefunded(Event):
    type = "stakes_refunded"
    player: int
    amount: int


class RoundSettled(Event):
    type = "round_settled"
    seed: str


class RoundVoided(Event):
    type = "round_voided"
    seed: str | None  # None when the dealing key was lost.


class ShuffleStarted(Event):
    type = "shuffle_started"


class ShoeShuffled(Event):
    type = "shoe_shuffled"
    automatic: bool = False


class ClockRestarted(Event):
    type = "clock_restarted"


class GameChanged(Event):
    type = "game_changed"
    game: Game


class TablePaused(Event):
    type = "table_paused"
    scope: Scope


class TableResumed(Event):
    type = "table_resumed"
    scope: Scope


class StackSet(Event):
    """Chips enter a room's book, or leave it if `amount` is negative. `stack` is the result."""

    player: int
    stack: int
    amount: int


class MemberSeated(StackSet):
    type = "member_seated"
    spot: int


class MemberUnseated(StackSet):
    type = "member_unseated"


class MemberRestacked(StackSet):
    type = "member_restacked"


class UnseatOrdered(Event):
    """The member has cards, and is unseated when the round ends."""

    type = "unseat_ordered"
    player: int


class RestackOrdered(Event):
    """The member has cards, and gets this stack when the round ends."""

    type = "restack_ordered"
    player: int
    stack: int


class WaitStarted(Event):
    """A tournament's table waits for its room, which lets it go on or closes it."""

    type = "wait_started"


class WaitEnded(Event):
    type = "wait_ended"


EVENTS: tuple[type[Event], ...] = (
    TableOpened, RoundOpened, BetPlaced, BetsReturned, SpotsReleased, PlayerReadied, BetsClosed,
    CardDealt, DealerDrew, HoleDealt, HoleTurned, InsuranceOffered, InsuranceTaken,
    InsurancePassed, DealerPeeked, PlayStarted, HandHit, HandStood, HandSurrendered, HandDoubled,
    HandSplit, InsuranceSettled, HandSettled, StakesRefunded, RoundSettled, RoundVoided,
    ShuffleStarted, ShoeShuffled, ClockRestarted, GameChanged, TablePaused, TableResumed,
    MemberSeated, MemberUnseated, MemberRestacked, UnseatOrdered, RestackOrdered, WaitStarted,
    WaitEnded,
)  # fmt: skip
