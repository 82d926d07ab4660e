"""The ledger, its players, and the projections that need no knowledge of any game."""

import secrets
from typing import Any, cast

from django.contrib.auth.models import AbstractUser, UserManager
from django.db import models
from django.db.models.functions import Lower

from ledger.prepared import Argument, Query, prepared


class Players(UserManager["Player"]):
    def get(self, *conditions: Any, **lookups: Any) -> "Player":
        """Django finds each request's player by `get(pk=...)`, so that query is a prepared one.

        A sign-in backend of our own would end every stored session, since each names its backend.
        """
        is_by_id = not conditions and len(lookups) == 1 and isinstance(lookups.get("pk"), int)
        # `group.user_set` is of this class too, and must find only the group's members.
        if is_by_id and self is Player.objects and 0 < lookups["pk"] < 2**63:
            for player in _by_id(lookups["pk"]):
                return cast(Player, player)
        return super().get(*conditions, **lookups)

    def named(self, name: str | models.Expression) -> "models.QuerySet[Player]":
        """Finds a player by name in any letter case, using the index that keeps names unique."""
        typed = models.Value(name.strip()) if isinstance(name, str) else name
        return self.alias(lower=Lower("username")).filter(lower=Lower(typed))

    def get_by_natural_key(self, username: str | None) -> "Player":
        return self.named(username or "").get()


class Player(AbstractUser):
    """Anyone with a sign-in, staff included. Events hold only the id, so a name can be erased."""

    is_guest = models.BooleanField(default=False)
    is_bot = models.BooleanField(default=False)
    # An outside player belongs to another product, which signs them in and supplies their chips.
    is_outside = models.BooleanField(default=False, db_default=False)
    # The player sets this. The coach then accepts a correct index play in place of the chart's
    # move.
    counts_cards = models.BooleanField(default=False, db_default=False)

    objects = Players()  # type: ignore[misc]

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="one_player_to_a_name")]
        indexes = [
            models.Index(
                fields=["username"], condition=models.Q(is_staff=True), name="player_staff"
            )
        ]

    def __str__(self) -> str:
        return self.username


@prepared
def _by_id(player: Argument) -> Query:
    return Player.objects.filter(pk=player)


def player_column(**options: Any) -> "models.ForeignKey[Any, Any]":
    """A reference to a player, without the constraint and index that would slow every write.

    It needs no constraint, because players are never deleted.
    """
    return models.ForeignKey(
        Player, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False, **options
    )


class Row(models.Model):
    """A model that `ledger.sql` writes in bulk, from tuples in the order of its fields."""

    class Meta:
        abstract = True


class Event(Row):
    """An event that is not packed. Read events through `ledger.store`, which finds both kinds.

    Database triggers refuse any change, except to delete a row that a pack covers.
    """

    pk = models.CompositePrimaryKey("stream", "version")
    stream = models.TextField()
    version = models.IntegerField()
    type = models.TextField()
    at = models.BigIntegerField()
    payload = models.TextField()
    hash = models.BinaryField(max_length=32)

    def __str__(self) -> str:
        return f"{self.stream} {self.version}"


class Pack(models.Model):
    """A run of one stream's events, as `ledger.packs` writes it. Triggers refuse any change."""

    pk = models.CompositePrimaryKey("stream", "first_version")
    stream = models.TextField()
    first_version = models.IntegerField()
    last_version = models.IntegerField()
    at = models.BigIntegerField()
    previous = models.BinaryField(max_length=32)
    hash = models.BinaryField(max_length=32)
    data = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["stream", "at", "first_version"], name="pack_times")]

    def __str__(self) -> str:
        return f"{self.stream} {self.first_version} to {self.last_version}"


class Head(Row):
    """The row that holds a stream's latest version, hash and state. Locking it locks the stream."""

    version = models.IntegerField()
    hash = models.BinaryField(max_length=32)
    at = models.BigIntegerField()

    class Meta:
        abstract = True


class Wallet(Head):
    player = models.OneToOneField(
        Player, models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="wallet"
    )
    balance = models.BigIntegerField()
    held = models.BigIntegerField()
    terms = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["at"], name="wallet_moved")]  # For checkpoints.

    def __str__(self) -> str:
        return f"Wallet of {self.player}"


class Stack(Head):
    """A player's wallet in a room's book. It has its own table, so no sum of wallets counts it."""

    id = models.TextField(primary_key=True)  # The book and the player, as in the stream's name.
    player = player_column()
    book = models.TextField()
    balance = models.BigIntegerField()
    held = models.BigIntegerField()

    class Meta:
        indexes = [
            models.Index(fields=["at"], name="stack_moved"),  # For checkpoints.
            models.Index(fields=["player", "book"], name="stacks_of_a_player"),
        ]

    def __str__(self) -> str:
        return self.id


class Transfer(Row):
    """Finds a transfer's event by its reference.

    The index is not unique, so that even a ledger with a doubled transfer can be rebuilt.
    """

    pk = models.CompositePrimaryKey("player_id", "version")
    player = player_column()
    version = models.IntegerField()
    reference = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["reference"], name="transfer_references")]

    def __str__(self) -> str:
        return self.reference


class TransferSalt(models.Model):
    """The one salt with which transfers' ids are hashed, so that an export does not reveal them.

    It is in the database so that it is never parted from the transfers: with another salt, every
    old id would look new.
    """

    id = models.IntegerField(primary_key=True)
    value = models.TextField(default=secrets.token_hex)

    def __str__(self) -> str:
        return "The salt of transfers"


class NotableEvent(Row):
    """An index of the events that are not play: the cashier, limits and operators' actions."""

    pk = models.CompositePrimaryKey("stream", "version")
    stream = models.TextField()
    version = models.IntegerField()
    type = models.TextField()
    at = models.BigIntegerField(db_index=True)
    player = player_column(null=True)
    amount = models.BigIntegerField()

    class Meta:
        db_table = "ledger_highlight"
        indexes = [
            models.Index(fields=["type", "at"]),
            # Finds a wallet's last limit or suspension without reading all of its transfers.
            models.Index(fields=["stream", "type", "version"], name="notable_by_stream_and_type"),
        ]

    def __str__(self) -> str:
        return f"{self.stream} {self.version}"


class FeedReader(models.Model):
    """A key or a webhook that reads the feed. While there is none, no item is written."""

    name = models.TextField(primary_key=True)

    def __str__(self) -> str:
        return self.name


class NewFeedItem(Row):
    """A feed item that has no number yet. `data` is JSON, in which a player is only an id."""

    item_id = models.TextField()
    type = models.TextField()
    at = models.BigIntegerField()
    data = models.TextField()

    def __str__(self) -> str:
        return self.item_id


class FeedItem(Row):
    """A numbered feed item. `restore` is the latest restore's number when it was numbered."""

    # It is declared as an auto field so that SQLite uses it as the row id.
    number = models.BigAutoField(primary_key=True)
    restore = models.IntegerField()
    item_id = models.TextField()
    type = models.TextField()
    at = models.BigIntegerField(db_index=True)
    data = models.TextField()

    def __str__(self) -> str:
        return self.item_id


class FeedEnd(Row):
    """A single row with the last number given, which must survive when old items are deleted."""

    id = models.IntegerField(primary_key=True)
    last_number = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return "The end of the feed"
