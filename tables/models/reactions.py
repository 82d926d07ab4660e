"""Reactions on their way to a room's followers. They are no part of the ledger."""

from django.conf import settings
from django.db import models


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
