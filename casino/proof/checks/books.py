"""Checks that streams agree with each other, using sums so that memory does not grow with them."""

from collections import Counter
from hashlib import blake2b
from typing import NamedTuple

from msgspec import Struct, field

from casino.proof.checks.findings import Findings, in_chips
from casino.proof.checks.room_ties import Ties
from casino.proof.checks.transfers import SeenTransfer
from ledger.wallets import events as wallet
from ledger.wallets.stream import wallet_stream
from tables.blackjack.rules import Game
from tables.blackjack.seating import with_minimum
from tables.streams.table import table_stream

BUCKETS = 4093
MOST_BUCKETS_WATCHED = 64

# The accounts of the books.
CASHIER, BALANCES, HELD, HOUSE, ON_TABLES = "cashier", "balances", "held", "house", "on tables"
# These two are part of the cashier's account, and are kept only to be reported.
TRANSFERRED_IN, TRANSFERRED_OUT = "transferred in", "transferred out"
# Each room has these two accounts, which end with its id. Its stacks add to them and its tables
# take away, so a room that balances leaves nothing for an audit's mark to keep.
ROOM_CHIPS, ROOM_HELD = "chips in room ", "held in room "

Place = tuple[str, int, int]  # A stream, a version and a round.


class StatedPayment(NamedTuple):
    """One payment, as both the table's stream and the wallet's must state it."""

    table: str
    event: int
    round: int
    player: int
    type: str
    amount: int
    stake: int
    book: str

    @classmethod
    def of(cls, book: str, player: int, payment: wallet.Payment) -> "StatedPayment":
        stake = payment.stake if isinstance(payment, wallet.StakeSettled) else 0
        table, event, round = payment.table, payment.event, payment.round
        return cls(table, event, round, player, payment.type, payment.amount, stake, book)

    def __str__(self) -> str:
        stake = f" on a stake of {in_chips(self.stake)}" if self.stake else ""
        return f"{self.type} of {in_chips(self.amount)}{stake}"


class Books(Struct):
    # The salt is secret and new for each run, so no one can craft payments whose digests cancel
    # out.
    salt: bytes = b""
    # Payments are listed one by one only for the buckets whose sums were off in an earlier pass.
    watched: frozenset[int] | range = frozenset()
    sums: dict[int, int] = {}
    owed: Counter[StatedPayment] = field(default_factory=Counter)
    booked: dict[StatedPayment, list[int]] = {}  # The wallet versions that record each payment.

    chips: Counter[str] = field(default_factory=Counter)  # Cents, by account.
    # Transfers and ties can number millions, so `include` does not add them to the whole ledger's
    # books.
    transfers: list[SeenTransfer] = []
    ties: Ties = field(default_factory=Ties)

    games: set[Game] = set()
    # Each key is a game and a room's own minimum bet, or 0.
    games_played: dict[tuple[Game, int], Place] = {}
    keys: set[str] = set()
    keys_used: dict[str, Place] = {}
    keys_replaced: set[str] = set()
    keys_said_lost: dict[str, Place] = {}
    restored_at: int | None = None
    # For each restore's number, whether it voided all the rounds that were opened before it.
    restores: dict[int, bool] = {}
    restores_named: dict[int, Place] = {}
    restores_played_through: dict[int, Place] = {}

    def table_pays(self, payment: StatedPayment) -> None:
        if self._add(payment, 1):
            self.owed[payment] += 1

    def wallet_books(self, payment: StatedPayment, version: int) -> None:
        if self._add(payment, -1):
            self.booked.setdefault(payment, []).append(version)

    def include(self, other: "Books") -> None:
        for bucket, digest in other.sums.items():
            self.sums[bucket] = self.sums.get(bucket, 0) + digest
        self.owed.update(other.owed)
        self.booked |= other.booked
        self.chips.update(other.chips)
        self.games |= other.games
        self.games_played = other.games_played | self.games_played
        self.keys |= other.keys
        self.keys_used = other.keys_used | self.keys_used
        self.keys_replaced |= other.keys_replaced
        self.keys_said_lost = other.keys_said_lost | self.keys_said_lost
        self.restored_at = other.restored_at or self.restored_at
        self.restores |= other.restores
        self.restores_named = other.restores_named | self.restores_named
        self.restores_played_through = other.restores_played_through | self.restores_played_through

    def uneven_buckets(self) -> frozenset[int]:
        uneven = sorted(bucket for bucket, total in self.sums.items() if total)
        return frozenset(uneven[:MOST_BUCKETS_WATCHED])

    def report_payments(self, findings: Findings) -> None:
        """Names each watched payment that is not written exactly once on each side."""
        for payment in sorted({*self.owed, *self.booked}):
            owed, versions = self.owed[payment], self.booked.get(payment, [])
            stream = wallet_stream(payment.player, payment.book)
            problems = [f"{stream} has no {payment} for this event."] * (owed - len(versions)) + [
                f"{stream}, version {version}, has a {payment} that this event does not call for."
                for version in versions[owed:]
            ]
            for problem in problems:
                table = table_stream(payment.table)
                findings.fault("payment", problem, table, payment.event, payment.round)
        if any(total and bucket not in self.watched for bucket, total in self.sums.items()):
            findings.fault("payment", "More payments than these do not match.")

    def report_totals(self, findings: Findings) -> None:
        self._report_chips(findings)
        self._report_rooms(findings)
        stated = {(game.name, game.version): game for game in self.games}
        for (game, min_bet), place in self.games_played.items():
            due = stated.get((game.name, game.version))
            if due is None or game != with_minimum(due, min_bet):
                message = f"These rules are not those of game:{game.name}, version {game.version}."
                findings.fault("rules", message, *place)
        for key, place in self.keys_used.items():
            if key not in self.keys:
                findings.fault("proof", f"The casino never installed dealing key {key}.", *place)
        for key, place in self.keys_said_lost.items():
            if key not in self.keys_replaced:
                message = "The seed was withheld, although its dealing key was never replaced."
                findings.fault("proof", message, *place)
        self._report_restores(findings)

    def _report_chips(self, findings: Findings) -> None:
        chips = self.chips
        if stray := chips[BALANCES] + chips[HELD] + chips[HOUSE] - chips[CASHIER]:
            findings.fault(
                "chips",
                f"The books are off by {in_chips(stray)}: the cashier issued "
                f"{in_chips(chips[CASHIER])}, players have {in_chips(chips[BALANCES])} with "
                f"{in_chips(chips[HELD])} held, and the house has {in_chips(chips[HOUSE])}.",
            )
        if chips[TRANSFERRED_IN] or chips[TRANSFERRED_OUT]:
            findings.coverage.append(
                f"Transfers have moved {in_chips(chips[TRANSFERRED_IN])} in, "
                f"and {in_chips(chips[TRANSFERRED_OUT])} out."
            )
        if chips[HELD] != chips[ON_TABLES]:
            held, on_tables = in_chips(chips[HELD]), in_chips(chips[ON_TABLES])
            findings.fault("chips", f"Wallets hold {held} for stakes; tables have {on_tables}.")

    def _report_rooms(self, findings: Findings) -> None:
        for account, stray in sorted(each for each in self.chips.items() if each[1]):
            off = f"{in_chips(abs(stray))} {'more' if stray > 0 else 'less'}"
            if (room := account.removeprefix(ROOM_CHIPS)) != account:
                message = f"The stacks of room {room} have {off} than its tables gave and paid."
                findings.fault("chips", message)
            elif (room := account.removeprefix(ROOM_HELD)) != account:
                message = f"The stacks of room {room} hold {off} for stakes than its tables have."
                findings.fault("chips", message)

    def _report_restores(self, findings: Findings) -> None:
        for number, place in self.restores_named.items():
            if number not in self.restores:
                findings.fault("proof", f"The casino never recorded restore {number}.", *place)
        for number, place in self.restores_played_through.items():
            if self.restores.get(number):
                message = f"This round was open at restore {number}, and was not voided."
                findings.fault("proof", message, *place)

    def _add(self, payment: StatedPayment, sign: int) -> bool:
        bucket = (payment.event + 7919 * payment.player) % BUCKETS
        digest = blake2b(ascii(payment[:]).encode(), digest_size=16, key=self.salt).digest()
        self.sums[bucket] = self.sums.get(bucket, 0) + sign * int.from_bytes(digest)
        return bucket in self.watched
