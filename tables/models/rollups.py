"""Sums of past days, from which reports are read. Times are microseconds; money is cents."""

from django.db import models

from ledger.models import Row, player_column


class RollupRow(Row):
    """Sums over `span` microseconds from `start`, which is a multiple of the span."""

    span = models.BigIntegerField()
    start = models.BigIntegerField()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return " ".join(map(str, self.pk))


class GameRollup(RollupRow):
    """Sums of `Total` for one version of a game, with people and bots kept apart."""

    pk = models.CompositePrimaryKey("span", "start", "game", "game_version", "is_bot")
    game = models.TextField()
    game_version = models.IntegerField()
    is_bot = models.BooleanField()
    rounds = models.BigIntegerField()
    dealt = models.BigIntegerField()
    bet = models.BigIntegerField()
    staked = models.BigIntegerField()
    net = models.BigIntegerField()
    # The sums of squares can outgrow 64 bits. They are not money, so floats are safe for them.
    spot_squares = models.FloatField()
    table_bet_squares = models.FloatField()
    table_net_squares = models.FloatField()


class PlayerRollup(RollupRow):
    """Sums of `Total` for one player at one table, under one version of a game."""

    pk = models.CompositePrimaryKey("span", "start", "player_id", "table", "game", "game_version")
    player = player_column()
    table = models.TextField()
    game = models.TextField()
    game_version = models.IntegerField()
    rounds = models.BigIntegerField()
    dealt = models.BigIntegerField()
    bet = models.BigIntegerField()
    staked = models.BigIntegerField()
    net = models.BigIntegerField()
    spot_squares = models.FloatField()
    bet_squares = models.FloatField()
    net_squares = models.FloatField()


class CashierRollup(RollupRow):
    """Sums of the notable events that move chips, by their type."""

    pk = models.CompositePrimaryKey("span", "start", "type", "is_bot")
    type = models.TextField()
    is_bot = models.BooleanField()
    events = models.BigIntegerField()
    amount = models.BigIntegerField()


class OwedAtMidnight(models.Model):
    """What the wallets' events say that people, or bots, were owed as a local day began.

    It only saves the period statement a search, so any row may be deleted.
    """

    pk = models.CompositePrimaryKey("at", "is_bot")
    at = models.BigIntegerField()
    is_bot = models.BooleanField()
    balance = models.BigIntegerField()
    held = models.BigIntegerField()
    is_whole = models.BooleanField()  # False if a damaged event was left out.

    def __str__(self) -> str:
        return f"Chips owed at {self.at}"


class RollupProgress(models.Model):
    """How far the rollups can be trusted. There is at most one row.

    If a row of `Total` or `NotableEvent` is written with a date before `valid_until` or
    `watched_until`, a database trigger takes both back to the start of that row's UTC day.
    """

    id = models.IntegerField(primary_key=True)
    valid_until = models.BigIntegerField(default=0)
    # The days from `valid_until` to this time are being summed, so changes to them matter too.
    watched_until = models.BigIntegerField(default=0)
    revision = models.BigIntegerField(default=0)  # It rises with every change to the rollups.

    def __str__(self) -> str:
        return f"Rollups, revision {self.revision}"
