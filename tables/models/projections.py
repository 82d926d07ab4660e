"""Rows that follow from events and from nothing else. Times are microseconds; money is cents."""

from typing import Self, TypeVar, get_args

import msgspec
from django.db import models

from ledger.models import Head, Row, player_column
from tables.blackjack import rules as game_rules
from tables.blackjack import state as game_state
from tables.blackjack.hands import Outcome
from tables.models.table_states import decode_state

OUTCOME_BITS: dict[Outcome, int] = {name: 1 << bit for bit, name in enumerate(get_args(Outcome))}
LARGE_WIN_CENTS = 50_000


def book_column() -> "models.TextField[str, str]":
    """Whose chips are played for: a room's id, or "" for the house's."""
    return models.TextField(default="", db_default="")


M = TypeVar("M", bound=models.Model)


class BookQuerySet(models.QuerySet[M]):
    def house(self) -> Self:
        """The rows that are played for the house's chips, and not for a room's."""
        return self.filter(book="")


class TableQuerySet(BookQuerySet["Table"]):
    def shared(self) -> Self:
        """The tables at which anyone may sit, which are neither private nor in a room."""
        return self.house().filter(owner=None)


class Casino(Head):
    """The head of the casino's stream. There is a single row."""

    id = models.IntegerField(primary_key=True)
    paused = models.BooleanField()
    key = models.TextField()
    void_before = models.BigIntegerField()
    last_restore = models.IntegerField()

    class Meta:
        db_table = "tables_floor"

    def __str__(self) -> str:
        return "The casino"


class Game(Head):
    name = models.TextField(primary_key=True)
    number = models.IntegerField()
    rules = models.TextField()
    retired = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name

    @property
    def current(self) -> game_rules.Game:
        return game_rules.Game(
            self.name, self.version, msgspec.json.decode(self.rules, type=game_rules.Rules)
        )

    @property
    def is_damaged(self) -> bool:
        try:
            msgspec.json.decode(self.rules, type=game_rules.Rules)
        except msgspec.DecodeError:
            return True
        return False


class Table(Head):
    id = models.TextField(primary_key=True)
    owner = player_column(null=True)
    game = models.TextField()
    deadline = models.BigIntegerField(null=True)
    state = models.TextField()
    closed = models.BooleanField(default=False)  # A retired game does not set this.
    book = book_column()

    objects = TableQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["deadline"], condition=models.Q(deadline__isnull=False), name="table_due"
            ),
            models.Index(
                fields=["id"], condition=models.Q(owner=None, book=""), name="table_shared"
            ),
            models.Index(fields=["at"], name="table_moved"),  # For checkpoints.
            models.Index(fields=["book"], condition=models.Q(book__gt=""), name="table_in_room"),
        ]

    def __str__(self) -> str:
        return self.id

    @property
    def current(self) -> game_state.Table:
        return decode_state(self.id, self.version, self.state)


class AcceptedCommand(Row):
    """Where an accepted command's events are, so that a repeat gets the same answer."""

    # The key is a hash of the player and the command's id. It is declared as an auto field because
    # SQLite then uses it as the row id, and needs no separate index.
    key = models.BigAutoField(primary_key=True)
    table = models.TextField()
    first_version = models.IntegerField()
    last_version = models.IntegerField()

    class Meta:
        db_table = "tables_receipt"

    def __str__(self) -> str:
        return f"{self.table} {self.first_version}"


class Round(Row):
    """An ended round. `net` is what the players won. A voided round stakes and wins nothing."""

    ended_at = models.BigIntegerField(db_index=True)
    bet = models.BigIntegerField()
    staked = models.BigIntegerField()
    net = models.BigIntegerField()
    number = models.IntegerField()
    first_version = models.IntegerField()
    last_version = models.IntegerField()
    game_version = models.IntegerField()
    outcomes = models.SmallIntegerField()  # The OUTCOME_BITS of all its hands, combined.
    voided = models.BooleanField()
    timed_out = models.BooleanField()
    id = models.TextField(primary_key=True)
    table = models.TextField()
    game = models.TextField()
    book = book_column()

    objects = BookQuerySet["Round"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["table", "number"])]

    def __str__(self) -> str:
        return self.id


class Seat(Row):
    """One player's part in an ended round."""

    pk = models.CompositePrimaryKey("table", "number", "player_id")
    ended_at = models.BigIntegerField()
    player = player_column()
    bet = models.BigIntegerField()
    staked = models.BigIntegerField()
    net = models.BigIntegerField()
    number = models.IntegerField()
    outcomes = models.SmallIntegerField()
    voided = models.BooleanField()
    table = models.TextField()
    book = book_column()

    objects = BookQuerySet["Seat"].as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["player", "ended_at"]),
            models.Index(fields=["net"], condition=models.Q(net__gt=0, book=""), name="seat_wins"),
            models.Index(
                fields=["ended_at"],
                condition=models.Q(net__gte=LARGE_WIN_CENTS, book=""),
                name="seat_large_wins",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.round_id} {self.player_id}"

    @property
    def round_id(self) -> str:
        return game_state.round_id(self.table, self.number)


class Total(Row):
    """One player's settled play at one table, under one set of rules, in one UTC quarter-hour.

    Every time zone's days begin on a quarter-hour, so sums of these give any report exactly. A
    room's tables have no such rows, which keeps their chips out of every report.
    """

    pk = models.CompositePrimaryKey("table", "quarter", "player_id", "game", "game_version")
    table = models.TextField()
    quarter = models.BigIntegerField(db_index=True)  # The time at which the quarter-hour begins.
    player = player_column()
    game = models.TextField()
    game_version = models.IntegerField()
    rounds = models.IntegerField()
    # Only a round's first player counts it here, so a sum over players counts each round once.
    dealt = models.IntegerField()
    bet = models.BigIntegerField()
    staked = models.BigIntegerField()
    net = models.BigIntegerField()
    # Sums of squares, in chips, for the variance. The two `table_` sums cover all of a round's
    # players, and are added only to the first player's row.
    spot_squares = models.BigIntegerField()
    bet_squares = models.BigIntegerField()
    net_squares = models.BigIntegerField()
    table_bet_squares = models.BigIntegerField()
    table_net_squares = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["player", "quarter"])]

    def __str__(self) -> str:
        return f"{self.table} {self.quarter} {self.player_id}"
