"""A table's state after its events. It holds no secret. Times are microseconds since 1970."""

from typing import Literal

from msgspec import Struct

from tables.blackjack.cards import Card, Shoe
from tables.blackjack.commands import CLOSURES, Scope
from tables.blackjack.events import LastBet
from tables.blackjack.hands import Hand
from tables.blackjack.rules import PRIVATE_SPOTS, SHARED_SPOTS, Game, Rules
from tables.blackjack.seating import Member, Seating

SECOND = 1_000_000
IDLE_SPOT_SECONDS = 60

# `dealing` and `settling` last only from one event of a command to the next.
Stage = Literal["betting", "dealing", "insurance", "playing", "settling", "ended"]
Phase = Literal["betting", "insurance", "playing", "shuffling", "paused"]


class Spot(Struct, frozen=True, array_like=True, gc=False):
    number: int
    player: int
    bet: int
    client_seed: str
    hands: tuple[Hand, ...]
    ready: bool = False
    insurance: int | None = None  # None until answered; 0 is a pass.
    insurance_paid: int = 0
    # Players answer insurance at the same time, so each has a version and a clock of their own.
    asked_version: int = 0
    asked_at: int = 0
    automatic: bool = False  # The table plays this spot, for a member who did not bet or has left.

    @property
    def staked(self) -> int:
        return sum([hand.stake for hand in self.hands], self.insurance or 0)

    @property
    def net(self) -> int:
        """What the spot won, or lost if negative. A stake that is not settled counts as lost."""
        return sum([hand.paid or 0 for hand in self.hands], self.insurance_paid) - self.staked


class Table(Struct, frozen=True, array_like=True, gc=False):
    id: str
    version: int = 0
    owner: int | None = None
    game: Game = Game("", 0, Rules())
    round: int = 0
    opened_version: int = 0
    opened_at: int = 0
    shoe: Shoe = ()
    commitment: str = ""
    nonce: str = ""
    key: str = ""
    last_bets: tuple[LastBet, ...] = ()
    released: bool = False
    stage: Stage = "ended"
    spots: tuple[Spot, ...] = ()
    dealer: Hand = Hand()
    face_down: bool = False
    cards_drawn: int = 0
    decision_version: int = 0
    clock_started: int | None = None
    timed_out: bool = False
    voided: bool = False
    next_game: Game | None = None
    paused_by: tuple[Scope, ...] = ()
    last_restore: int = 0  # The number of the site's latest restore when the round opened.
    engine: int = 1  # The version of the game's logic that the round is played by.
    seating: Seating | None = None  # Only a room's table has one.

    @property
    def book(self) -> str:
        """Whose chips are played here: a room's id, or "" for the house."""
        return self.seating.room if self.seating else ""

    @property
    def in_tournament(self) -> bool:
        return self.seating is not None and self.seating.rounds_left is not None

    @property
    def members_in(self) -> list[Member]:
        """The members who can pay the minimum bet. The others are out, and watch."""
        members = self.seating.members if self.seating else ()
        return [member for member in members if member.stack >= self.game.rules.min_bet]

    @property
    def waiting(self) -> bool:
        return self.seating is not None and self.seating.waiting

    @property
    def finished(self) -> bool:
        """Whether a tournament's table has played its last round, or has no one left to play."""
        if self.seating is None or self.seating.rounds_left is None:
            return False
        return not (self.seating.rounds_left and self.members_in)

    @property
    def spot_count(self) -> int:
        return SHARED_SPOTS if self.owner is None else PRIVATE_SPOTS

    @property
    def phase(self) -> Phase:
        stage = self.stage
        if stage in ("betting", "ended"):
            if self.paused_by or (self.seating and self.seating.waiting):
                return "paused"
            return "betting" if stage == "betting" else "shuffling"
        return "insurance" if stage == "insurance" else "playing"

    @property
    def closed(self) -> bool:
        return not CLOSURES.isdisjoint(self.paused_by)

    @property
    def last_round(self) -> int:
        """The number of the last round that ended; 0 if none has."""
        return self.round if self.stage == "ended" else self.round - 1

    @property
    def turn(self) -> tuple[Spot, int] | None:
        if self.stage == "playing":
            for spot in self.spots:
                for index, hand in enumerate(spot.hands):
                    if not hand.done:
                        return spot, index
        return None

    @property
    def reserved(self) -> tuple[LastBet | Member, ...]:
        """The spots that are kept for a room's members or, elsewhere, for last round's players."""
        if self.seating:
            return self.seating.members
        kept = self.owner is None and self.stage == "betting" and not self.released
        return self.last_bets if kept else ()

    @property
    def holders(self) -> dict[int, int]:
        """The player that each taken spot belongs to."""
        holders = {bet.spot: bet.player for bet in self.reserved}
        for spot in self.spots:
            holders[spot.number] = spot.player
        return holders

    @property
    def bettors(self) -> list[int]:
        """Those who placed their own bet in this round, and have not left."""
        return [spot.player for spot in self.spots if not spot.automatic]

    @property
    def face_up(self) -> list[Card]:
        hands = [self.dealer, *[hand for spot in self.spots for hand in spot.hands]]
        return [card for hand in hands for card in hand.cards]

    def staked_by(self, player: int | None) -> int:
        return sum([spot.staked for spot in self.spots if spot.player == player])

    def free_chips(self, player: int | None) -> int:
        """A member's stack, less what is on the felt. Anyone else has no chips at the table."""
        member = self.seating.member(player) if self.seating else None
        if member is None:
            return 0
        open_spots = () if self.stage == "ended" else self.spots
        return sum([spot.net for spot in open_spots if spot.player == player], member.stack)

    def unanswered(self, player: int | None) -> Spot | None:
        if self.stage == "insurance":
            for spot in self.spots:
                if spot.player == player and spot.insurance is None:
                    return spot
        return None

    def insurance_deadline(self, spot: Spot) -> int:
        return spot.asked_at + self._turn_seconds() * SECOND

    @property
    def deadline(self) -> int | None:
        """When the table next acts by itself."""
        stage, rules = self.stage, self.game.rules
        if self.paused_by and stage in ("betting", "ended"):
            return None
        if self.clock_started is None:
            return self._release_deadline()
        if stage == "insurance":
            waiting = [spot for spot in self.spots if spot.insurance is None]
            return min(map(self.insurance_deadline, waiting), default=None)
        if stage == "ended":
            seconds = rules.shuffle_seconds
        elif stage == "betting" and self.owner is None:
            seconds = rules.bet_seconds
        else:
            seconds = self._turn_seconds()
        return self.clock_started + seconds * SECOND

    @property
    def last_clock_start(self) -> int:
        """The latest of the times that the table's deadlines count from."""
        if self.clock_started is None:
            return self.opened_at
        if self.stage == "insurance":
            return max([self.clock_started, *[spot.asked_at for spot in self.spots]])
        return self.clock_started

    def _turn_seconds(self) -> int:
        rules = self.game.rules
        return rules.turn_seconds if self.owner is None else rules.private_turn_seconds

    def _release_deadline(self) -> int | None:
        # The betting window starts with a bet. If none comes, players who left would keep their
        # spots for ever, and at a full table no newcomer could even start the window.
        if self.seating or not (reserved := self.reserved):
            return None
        grace = 0 if len(reserved) == SHARED_SPOTS else IDLE_SPOT_SECONDS
        return self.opened_at + (self.game.rules.bet_seconds + grace) * SECOND


def round_id(table: str, number: int) -> str:
    return f"{table}-{number}"
