"""Rooms and their members, which follow from events, and reactions, which do not."""

import unicodedata
from typing import Self

from django.conf import settings
from django.db import models

from ledger import clock
from ledger.models import Head, Row, player_column


class Season(models.Model):
    """A series of the house's tournaments. Their events hold its name, so that never changes."""

    name = models.TextField(primary_key=True)
    key = models.TextField(unique=True)  # Names that differ only in case or spacing share one.
    created_at = models.BigIntegerField(default=clock.now)
    ended_at = models.BigIntegerField(null=True)
    # The ids of the tournaments that count. They are stored when the season ends.
    final_rooms = models.JSONField(null=True)

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def key_of(typed: str) -> str:
        return " ".join(unicodedata.normalize("NFC", typed).casefold().split())


class RoomQuerySet(models.QuerySet["Room"]):
    def weeks_of(self, name: str) -> Self:
        """The rooms of one of the house's tournaments, earliest first. A weekly one has many."""
        return self.filter(name=name).order_by("starts_at")


class Room(Head):
    id = models.TextField(primary_key=True)
    status = models.TextField()  # waiting, playing or ended
    host = player_column(null=True)  # Null if the house hosts it.
    game = models.TextField()
    chips = models.BigIntegerField()
    rounds = models.IntegerField(null=True)
    ending = models.TextField(null=True)  # noqa: DJ001 (It mirrors the state, where it may be None.)
    watch_label = models.TextField()
    created_at = models.BigIntegerField(db_index=True)
    ended_at = models.BigIntegerField(null=True)
    state = models.TextField()
    maker = player_column(null=True)
    paused = models.BooleanField()
    # The remaining fields hold the schedule of one of the house's tournaments, and are empty for
    # any other room.
    name = models.TextField(default="")
    title = models.TextField(default="")
    starts_at = models.BigIntegerField(null=True)
    listed = models.BooleanField(default=False)
    weekly = models.BooleanField(default=False)
    season = models.ForeignKey(
        Season, models.DO_NOTHING, null=True, related_name="rooms", db_constraint=False
    )

    objects = RoomQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["id"], condition=models.Q(ended_at=None), name="room_open"),
            models.Index(
                fields=["status"],
                condition=models.Q(ended_at=None, paused=False),
                name="room_running",  # For the sweep.
            ),
            models.Index(fields=["maker", "created_at"], name="room_makers"),
            models.Index(fields=["at"], name="room_moved"),  # For checkpoints.
            models.Index(fields=["name", "starts_at"], name="room_weeks"),
            models.Index(
                fields=["starts_at", "id"],
                condition=models.Q(starts_at__isnull=False),
                name="room_scheduled",
            ),
            models.Index(
                fields=["ended_at"],
                condition=models.Q(season__isnull=False, ended_at__isnull=False),
                name="room_of_last_season",  # For the television.
            ),
        ]

    def __str__(self) -> str:
        return self.id


class Member(Row):
    """Anyone who ever joined a room. The last three columns are their result, once it has ended."""

    pk = models.CompositePrimaryKey("room_id", "player_id")
    room = models.ForeignKey(
        Room, models.DO_NOTHING, related_name="members", db_constraint=False, db_index=False
    )
    player = player_column()
    joined_at = models.BigIntegerField()
    presence = models.TextField()  # present, left or removed
    table = models.TextField(null=True)  # noqa: DJ001 (It mirrors the state, where it may be None.)
    chips = models.BigIntegerField(null=True)
    place = models.IntegerField(null=True)
    rounds_played = models.IntegerField(null=True)  # It is null in a room of engine 1.

    class Meta:
        indexes = [
            models.Index(fields=["player", "joined_at"], name="member_rooms"),
            models.Index(
                fields=["player"],
                condition=models.Q(presence="present", place=None),
                name="member_open",  # For every page's header.
            ),
        ]

    def __str__(self) -> str:
        return f"{self.room_id} {self.player_id}"


class Reaction(models.Model):
    """A player's latest reaction. It is a row so that every process sees it, even without Redis."""

    player = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+"
    )
    room = models.TextField(db_index=True)
    name = models.TextField()
    at = models.BigIntegerField()

    def __str__(self) -> str:
        return self.name
